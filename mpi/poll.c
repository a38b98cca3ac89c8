/* Which polls are timed. Reading the clock twice costs about as much as an idle poll, so a site
 * earns the right to it as time passes: one that polls rarely or slowly has every call timed, and
 * a tight loop one in POLL_PERIOD. The chance is fixed before the call, and a timed call counts
 * for its inverse, which makes the sum unbiased. */
#include "mpi/call.h"

enum {
    POLL_PERIOD = 32,
    TIMING_PRICE_TICKS = 4096, /* about a hundred times what timing costs */
    MOST_ALLOWANCE_TICKS = 4096 * TIMING_PRICE_TICKS,
    CALIBRATIONS = 256,
};

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* What a timed call measures beyond its own time, and an untimed one does not spend. */
static uint64_t clock_cost_ticks(void)
{
    static _Atomic uint64_t known = UINT64_MAX;
    uint64_t cost = known;

    if (cost != UINT64_MAX)
        return cost;
    for (int i = 0; i < CALIBRATIONS; i++) {
        uint64_t start = adv_ticks();

        cost = least(cost, adv_ticks() - start);
    }
    known = cost;
    return cost;
}

/* One poll that lost its CPU must not be multiplied into more time than there has been. */
static uint64_t estimate_untimed(struct adv_place *place, uint64_t ticks, uint64_t gap)
{
    uint64_t estimate = place->poll_mask * (ticks - least(ticks, clock_cost_ticks()));

    place->poll_unclaimed += gap;
    estimate = least(estimate, place->poll_unclaimed);
    place->poll_unclaimed -= estimate;
    return estimate;
}

void adv_poll_weigh(struct adv_call *call)
{
    struct adv_place *place = call->place;
    uint64_t gap = call->start_ticks - least(call->start_ticks, place->last_poll_ticks);
    uint64_t allowance = MOST_ALLOWANCE_TICKS;

    if (place->last_poll_ticks) {
        call->untimed_ticks = estimate_untimed(place, call->ticks, gap);
        allowance = least(allowance, place->poll_allowance + gap + call->ticks);
    }
    place->last_poll_ticks = call->start_ticks + call->ticks;
    place->poll_mask = allowance >= TIMING_PRICE_TICKS ? 0 : POLL_PERIOD - 1;
    place->poll_allowance = allowance - least(allowance, TIMING_PRICE_TICKS);
}
