/* What the layer needs to know of a communicator. It is kept in an attribute, so that MPI tells us
 * of the communicator's end by whatever way that comes. */
#ifndef ADV_MPI_COMM_H
#define ADV_MPI_COMM_H

#include "mpi/thread.h"

struct adv_comm {
    bool inter;
    int rank;
    int size;
    int peers; /* the ranks that can be addressed: the remote group's, if inter */
    /* The neighbours in its topology. Where absent is not NULL, it marks the MPI_PROC_NULL ones. */
    int sources;
    int destinations;
    bool *absent;
    _Atomic int *world_ranks; /* for each peer: 0 until asked for, else its world rank plus 2 */
};

/* The facts on a communicator that MPI has just accepted, or NULL if there is no memory. */
const struct adv_comm *adv_comm_of(struct adv_thread *thread, MPI_Comm comm);

/* The rank in MPI_COMM_WORLD of one of comm's peers, or -1 if it has none. */
int adv_comm_world_rank(struct adv_thread *thread, MPI_Comm comm, int rank);

#endif
