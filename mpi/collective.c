#include "mpi/collective.h"

static MPI_Count block_count(const struct adv_blocks *blocks, int i)
{
    if (!blocks->counts)
        return blocks->count;
    if (blocks->large)
        return ((const MPI_Count *)blocks->counts)[i];
    return ((const int *)blocks->counts)[i];
}

static MPI_Datatype block_type(const struct adv_blocks *blocks, int i)
{
    if (!blocks->types)
        return blocks->type;
    if (blocks->fortran)
        return ADV_F2C(Type, ((const MPI_Fint *)blocks->types)[i]);
    return ((const MPI_Datatype *)blocks->types)[i];
}

static uint64_t block_bytes(const struct adv_call *call, const struct adv_blocks *blocks, int i)
{
    MPI_Count count = block_count(blocks, i);

    if (count <= 0)
        return 0;
    return adv_bytes(call->thread, count, block_type(blocks, i));
}

/* The sum of n blocks, less those that absent marks, if it is given. */
static uint64_t total_bytes(const struct adv_call *call, const struct adv_blocks *blocks, int n,
                            const bool *absent)
{
    uint64_t total = 0;

    if (!blocks->counts && !absent)
        return adv_bytes(call->thread, blocks->count * n, blocks->type);
    for (int i = 0; i < n; i++)
        if (!absent || !absent[i])
            total += block_bytes(call, blocks, i);
    return total;
}

static bool is_root(const struct adv_comm *facts, int root)
{
    return facts->inter ? root == MPI_ROOT : root == facts->rank;
}

/* Whether this rank has a block in a rooted call: between two groups, the root's has none. */
static bool has_block(int root)
{
    return root != MPI_ROOT && root != MPI_PROC_NULL;
}

/* This rank's one block, which in place lies among all the blocks. */
static uint64_t own_bytes(const struct adv_call *call, const struct adv_comm *facts, bool in_place,
                          const struct adv_blocks *own, const struct adv_blocks *all)
{
    return in_place ? block_bytes(call, all, facts->rank) : block_bytes(call, own, 0);
}

void adv_moves_broadcast(struct adv_call *call, struct adv_transfer *transfer, MPI_Count count,
                         MPI_Datatype type, int root, MPI_Comm comm)
{
    const struct adv_comm *facts = adv_comm_of(call->thread, comm);

    if (!facts)
        return;
    if (is_root(facts, root))
        transfer->sent = adv_bytes(call->thread, count, type);
    else if (has_block(root))
        transfer->received = adv_bytes(call->thread, count, type);
}

void adv_moves_reduce(struct adv_call *call, struct adv_transfer *transfer, MPI_Count count,
                      MPI_Datatype type, int root, MPI_Comm comm)
{
    const struct adv_comm *facts = adv_comm_of(call->thread, comm);

    if (!facts)
        return;
    if (is_root(facts, root))
        transfer->received = adv_bytes(call->thread, count, type);
    if (has_block(root))
        transfer->sent = adv_bytes(call->thread, count, type);
}

void adv_moves_exclusive_scan(struct adv_call *call, struct adv_transfer *transfer, MPI_Count count,
                              MPI_Datatype type, MPI_Comm comm)
{
    const struct adv_comm *facts = adv_comm_of(call->thread, comm);

    if (!facts)
        return;
    transfer->sent = adv_bytes(call->thread, count, type);
    transfer->received = facts->rank > 0 ? transfer->sent : 0;
}

void adv_moves_reduce_scatter(struct adv_call *call, struct adv_transfer *transfer,
                              const struct adv_blocks *blocks, MPI_Comm comm)
{
    const struct adv_comm *facts = adv_comm_of(call->thread, comm);

    if (!facts)
        return;
    transfer->sent = total_bytes(call, blocks, facts->size, NULL);
    transfer->received = block_bytes(call, blocks, facts->rank);
}

void adv_moves_gather(struct adv_call *call, struct adv_transfer *transfer, const void *send_buffer,
                      const struct adv_blocks *send, const struct adv_blocks *receive, int root,
                      MPI_Comm comm)
{
    const struct adv_comm *facts = adv_comm_of(call->thread, comm);

    if (!facts)
        return;
    if (is_root(facts, root))
        transfer->received = total_bytes(call, receive, facts->peers, NULL);
    if (has_block(root))
        transfer->sent = own_bytes(call, facts, send_buffer == MPI_IN_PLACE, send, receive);
}

void adv_moves_scatter(struct adv_call *call, struct adv_transfer *transfer,
                       const struct adv_blocks *send, const void *receive_buffer,
                       const struct adv_blocks *receive, int root, MPI_Comm comm)
{
    const struct adv_comm *facts = adv_comm_of(call->thread, comm);

    if (!facts)
        return;
    if (is_root(facts, root))
        transfer->sent = total_bytes(call, send, facts->peers, NULL);
    if (has_block(root))
        transfer->received = own_bytes(call, facts, receive_buffer == MPI_IN_PLACE, receive, send);
}

void adv_moves_allgather(struct adv_call *call, struct adv_transfer *transfer,
                         const void *send_buffer, const struct adv_blocks *send,
                         const struct adv_blocks *receive, MPI_Comm comm)
{
    const struct adv_comm *facts = adv_comm_of(call->thread, comm);

    if (!facts)
        return;
    transfer->sent = own_bytes(call, facts, send_buffer == MPI_IN_PLACE, send, receive);
    transfer->received = total_bytes(call, receive, facts->peers, NULL);
}

void adv_moves_alltoall(struct adv_call *call, struct adv_transfer *transfer,
                        const void *send_buffer, const struct adv_blocks *send,
                        const struct adv_blocks *receive, MPI_Comm comm)
{
    const struct adv_comm *facts = adv_comm_of(call->thread, comm);

    if (!facts)
        return;
    transfer->received = total_bytes(call, receive, facts->peers, NULL);
    transfer->sent = send_buffer == MPI_IN_PLACE ? transfer->received
                                                 : total_bytes(call, send, facts->peers, NULL);
}

static bool has_destination(const struct adv_comm *facts)
{
    for (int i = 0; i < facts->destinations; i++)
        if (!facts->absent || !facts->absent[i])
            return true;
    return false;
}

void adv_moves_neighbor_allgather(struct adv_call *call, struct adv_transfer *transfer,
                                  MPI_Count count, MPI_Datatype type,
                                  const struct adv_blocks *receive, MPI_Comm comm)
{
    const struct adv_comm *facts = adv_comm_of(call->thread, comm);

    if (!facts)
        return;
    if (has_destination(facts))
        transfer->sent = adv_bytes(call->thread, count, type);
    transfer->received = total_bytes(call, receive, facts->sources, facts->absent);
}

void adv_moves_neighbor_alltoall(struct adv_call *call, struct adv_transfer *transfer,
                                 const struct adv_blocks *send, const struct adv_blocks *receive,
                                 MPI_Comm comm)
{
    const struct adv_comm *facts = adv_comm_of(call->thread, comm);

    if (!facts)
        return;
    transfer->sent = total_bytes(call, send, facts->destinations, facts->absent);
    transfer->received = total_bytes(call, receive, facts->sources, facts->absent);
}
