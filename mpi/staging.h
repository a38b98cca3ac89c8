/* The layer's part in the collective write of the staged file. Some ranks may run without us, so
 * nothing here is collective over MPI_COMM_WORLD. Whatever fails leaves a note in the region, and
 * the work to the merge. */
#ifndef ADV_MPI_STAGING_H
#define ADV_MPI_STAGING_H

#include <stdint.h>

/* Before PMPI_Init. */
void adv_staging_announce(void);

/* Straight after PMPI_Init. If the profiled ranks agree, makes their communicator and arranges the
 * write for MPI_Finalize. Does nothing for a rank that was not announced. */
void adv_staging_join(int world_rank, int world_size);

/* How much of MPI_Finalize was our own work. */
uint64_t adv_staging_write_ticks(void);

/* At the start of MPI_Finalize: writes now, if this kind of MPI does not allow it later. */
void adv_staging_finalizing(void);

#endif
