#include "mpi/rank.h"

#include "mpi/ask.h"
#include "mpi/request.h"
#include "mpi/staging.h"

#include <errno.h>
#include <unistd.h>

static bool is_rank;
static bool has_world;
static _Atomic int sessions;

static bool claim_rank(void)
{
    int32_t holder = 0;

    if (atomic_compare_exchange_strong(&adv_region->rank_pid, &holder, getpid()))
        is_rank = true;
    return is_rank;
}

void adv_rank_starting(void)
{
    int saved_errno = errno;

    if (has_world || !claim_rank())
        return;
    has_world = true;
    if (adv_region->collective)
        adv_staging_announce();
    errno = saved_errno;
}

void adv_rank_started(void)
{
    int saved_errno = errno;
    int threading = MPI_THREAD_MULTIPLE;
    int rank = -1;
    int size = 0;

    adv_mpi.Query_thread(&threading);
    if (threading != MPI_THREAD_MULTIPLE)
        adv_requests_are_serial();
    if (is_rank) {
        adv_mpi.Comm_rank(MPI_COMM_WORLD, &rank);
        adv_mpi.Comm_size(MPI_COMM_WORLD, &size);
        adv_region->world_size = size;
        adv_region->world_rank = rank;
        adv_region->mpi_state = ADV_MPI_STARTED;
        adv_staging_join(rank, size);
    }
    adv_region->span_to_ticks = 0;
    if (!adv_region->span_from_ticks)
        adv_region->span_from_ticks = adv_ticks();
    errno = saved_errno;
}

void adv_rank_finalizing(void)
{
    adv_region->span_to_ticks = adv_ticks();
    adv_staging_finalizing();
}

void adv_rank_session_started(void)
{
    sessions++;
    if (claim_rank() && !has_world)
        adv_region->mpi_state = ADV_MPI_STARTED;
}

void adv_rank_session_ended(void)
{
    if (--sessions == 0 && is_rank && !has_world)
        adv_region->mpi_state = ADV_MPI_FINALIZED;
}

void adv_rank_finalized(struct adv_call *call)
{
    uint64_t ours = adv_staging_write_ticks();

    call->ticks -= ours < call->ticks ? ours : call->ticks;
    if (is_rank)
        adv_region->mpi_state = ADV_MPI_FINALIZED;
}

void adv_rank_aborting(struct adv_call *call)
{
    struct adv_shared_counter *counter = adv_place_counter(call->place, 0);

    if (counter)
        counter->calls++;
    if (is_rank) {
        adv_region->mpi_state = ADV_MPI_ABORTED;
        adv_ask(ADV_REQUEST_FLUSH);
    }
}
