/* The data that an operation moves, by the rules at the top of calls.txt. The adv_moves functions
 * run only after MPI has accepted the call, so the handles that they are given are valid. */
#ifndef ADV_MPI_TRANSFER_H
#define ADV_MPI_TRANSFER_H

#include "mpi/call.h"
#include "mpi/comm.h"
#include "mpi/datatype.h"

/* How the bytes received are known. */
enum adv_arrival {
    ADV_ARRIVAL_KNOWN,   /* from the arguments */
    ADV_ARRIVAL_MESSAGE, /* from the status, and `received` is the most there can be */
    ADV_ARRIVAL_FILE,    /* likewise, but the status says nothing of cancelling */
};

struct adv_transfer {
    uint64_t sent;
    uint64_t received;
    enum adv_arrival arrival;
    int peer; /* the world rank that a point-to-point message goes to, else -1 */
};

#define ADV_TRANSFER_NONE \
    { \
        .peer = -1 \
    }

static inline uint64_t adv_transfer_size(const struct adv_transfer *transfer)
{
    return transfer->sent > transfer->received ? transfer->sent : transfer->received;
}

/* Settles `received` from the status of the finished operation. */
static inline void adv_transfer_arrived(struct adv_transfer *transfer, const MPI_Status *status)
{
    if (transfer->arrival == ADV_ARRIVAL_KNOWN || !status)
        return;
    if (transfer->arrival == ADV_ARRIVAL_MESSAGE && adv_status_cancelled(status))
        transfer->received = 0;
    else if (adv_status_bytes(status) < transfer->received)
        transfer->received = adv_status_bytes(status);
    transfer->arrival = ADV_ARRIVAL_KNOWN;
}

/* Credits to the call all that is known of the transfer by now. */
static inline void adv_transfer_count(struct adv_call *call, const struct adv_transfer *transfer)
{
    call->sent += transfer->sent;
    if (transfer->arrival == ADV_ARRIVAL_KNOWN)
        call->received += transfer->received;
    call->size += adv_transfer_size(transfer);
    adv_peer_count(call->thread, transfer->peer, transfer->sent);
}

/* For a call that has finished its own transfer. status is NULL if it has none. */
static inline void adv_transfer_done(struct adv_call *call, struct adv_transfer *transfer,
                                     const MPI_Status *status)
{
    adv_transfer_arrived(transfer, status);
    adv_transfer_count(call, transfer);
}

static inline void adv_moves_send(struct adv_call *call, struct adv_transfer *transfer,
                                  MPI_Count count, MPI_Datatype type, int to, MPI_Comm comm)
{
    if (to == MPI_PROC_NULL)
        return;
    transfer->sent = adv_bytes(call->thread, count, type);
    transfer->peer = comm == MPI_COMM_WORLD ? to : adv_comm_world_rank(call->thread, comm, to);
}

static inline void adv_moves_receive(struct adv_call *call, struct adv_transfer *transfer,
                                     MPI_Count count, MPI_Datatype type, int from)
{
    if (from == MPI_PROC_NULL)
        return;
    transfer->received = adv_bytes(call->thread, count, type);
    transfer->arrival = ADV_ARRIVAL_MESSAGE;
}

static inline void adv_moves_both_ways(struct adv_call *call, struct adv_transfer *transfer,
                                       MPI_Count count, MPI_Datatype type)
{
    transfer->sent = transfer->received = adv_bytes(call->thread, count, type);
}

static inline void adv_moves_put(struct adv_call *call, struct adv_transfer *transfer,
                                 MPI_Count count, MPI_Datatype type, int target)
{
    if (target != MPI_PROC_NULL)
        transfer->sent = adv_bytes(call->thread, count, type);
}

static inline void adv_moves_get(struct adv_call *call, struct adv_transfer *transfer,
                                 MPI_Count count, MPI_Datatype type, int target)
{
    if (target != MPI_PROC_NULL)
        transfer->received = adv_bytes(call->thread, count, type);
}

static inline void adv_moves_update(struct adv_call *call, struct adv_transfer *transfer,
                                    MPI_Count count, MPI_Datatype type, int target, MPI_Op op)
{
    if (op != MPI_NO_OP)
        adv_moves_put(call, transfer, count, type, target);
}

static inline void adv_moves_write(struct adv_call *call, struct adv_transfer *transfer,
                                   MPI_Count count, MPI_Datatype type)
{
    transfer->sent = adv_bytes(call->thread, count, type);
}

static inline void adv_moves_read(struct adv_call *call, struct adv_transfer *transfer,
                                  MPI_Count count, MPI_Datatype type)
{
    transfer->received = adv_bytes(call->thread, count, type);
    transfer->arrival = ADV_ARRIVAL_FILE;
}

static inline void adv_moves_rest_of_read(struct adv_call *call, struct adv_transfer *transfer)
{
    (void)call;
    transfer->received = UINT64_MAX;
    transfer->arrival = ADV_ARRIVAL_FILE;
}

#endif
