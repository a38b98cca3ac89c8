/* The life of the rank's MPI, as the collector is told of it. */
#ifndef ADV_MPI_RANK_H
#define ADV_MPI_RANK_H

#include "mpi/call.h"

/* Before and after MPI_Init. The first process to come here is the rank. */
void adv_rank_starting(void);
void adv_rank_started(void);
void adv_rank_finalizing(void);

/* After MPI_Session_init and MPI_Session_finalize. With no MPI_Init there is no world in which to
 * agree, so such a rank's figures go by its journal. */
void adv_rank_session_started(void);
void adv_rank_session_ended(void);

/* After MPI_Finalize: takes our own work out of the call's time. */
void adv_rank_finalized(struct adv_call *call);

/* Before MPI_Abort, which is counted here because it does not return. */
void adv_rank_aborting(struct adv_call *call);

#endif
