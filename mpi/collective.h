/* The data that collectives move. Arguments that MPI ignores on this rank are not read. */
#ifndef ADV_MPI_COLLECTIVE_H
#define ADV_MPI_COLLECTIVE_H

#include "mpi/fortran.h"
#include "mpi/transfer.h"

/* A buffer with one block for each peer. An array, where given, replaces the single value. */
struct adv_blocks {
    MPI_Count count;
    const void *counts;
    bool large; /* counts holds MPI_Count, not int */
    MPI_Datatype type;
    const void *types;
    bool fortran; /* types holds MPI_Fint, not MPI_Datatype */
};

#define ADV_COUNTS(ns) .counts = (ns), .large = sizeof *(ns) > sizeof(int)
#define ADV_EQUAL(n, t) (&(struct adv_blocks){.count = (n), .type = (t)})
#define ADV_VARIED(ns, t) (&(struct adv_blocks){ADV_COUNTS(ns), .type = (t)})
#define ADV_TYPED(ns, ts) \
    (&(struct adv_blocks){ADV_COUNTS(ns), .types = (ts), .fortran = ADV_ARE_FORTRAN(ts)})

void adv_moves_broadcast(struct adv_call *call, struct adv_transfer *transfer, MPI_Count count,
                         MPI_Datatype type, int root, MPI_Comm comm);
void adv_moves_reduce(struct adv_call *call, struct adv_transfer *transfer, MPI_Count count,
                      MPI_Datatype type, int root, MPI_Comm comm);
void adv_moves_exclusive_scan(struct adv_call *call, struct adv_transfer *transfer, MPI_Count count,
                              MPI_Datatype type, MPI_Comm comm);
void adv_moves_reduce_scatter(struct adv_call *call, struct adv_transfer *transfer,
                              const struct adv_blocks *blocks, MPI_Comm comm);
void adv_moves_gather(struct adv_call *call, struct adv_transfer *transfer, const void *send_buffer,
                      const struct adv_blocks *send, const struct adv_blocks *receive, int root,
                      MPI_Comm comm);
void adv_moves_scatter(struct adv_call *call, struct adv_transfer *transfer,
                       const struct adv_blocks *send, const void *receive_buffer,
                       const struct adv_blocks *receive, int root, MPI_Comm comm);
void adv_moves_allgather(struct adv_call *call, struct adv_transfer *transfer,
                         const void *send_buffer, const struct adv_blocks *send,
                         const struct adv_blocks *receive, MPI_Comm comm);
void adv_moves_alltoall(struct adv_call *call, struct adv_transfer *transfer,
                        const void *send_buffer, const struct adv_blocks *send,
                        const struct adv_blocks *receive, MPI_Comm comm);
void adv_moves_neighbor_allgather(struct adv_call *call, struct adv_transfer *transfer,
                                  MPI_Count count, MPI_Datatype type,
                                  const struct adv_blocks *receive, MPI_Comm comm);
void adv_moves_neighbor_alltoall(struct adv_call *call, struct adv_transfer *transfer,
                                 const struct adv_blocks *send, const struct adv_blocks *receive,
                                 MPI_Comm comm);

#endif
