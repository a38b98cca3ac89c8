#include "analysis/spread.h"

static void bound(struct adv_tally *tally, size_t position, double time_ns)
{
    if (!tally->has_bounds || time_ns < tally->min_ns) {
        tally->min_ns = time_ns;
        tally->min_position = position;
    }
    if (!tally->has_bounds || time_ns > tally->max_ns) {
        tally->max_ns = time_ns;
        tally->max_position = position;
    }
    tally->has_bounds = true;
}

/* Of the ranks that were skipped, the first stands for all. */
static void close_ranks_before(struct adv_tally *tally, size_t position)
{
    if (tally->next > 0)
        bound(tally, tally->next - 1, tally->open_ns);
    if (tally->next < position)
        bound(tally, tally->next, 0);
}

void adv_tally_add(struct adv_tally *tally, size_t position, double time_ns)
{
    if (position >= tally->next) {
        close_ranks_before(tally, position);
        tally->next = position + 1;
        tally->open_ns = 0;
    }
    tally->open_ns += time_ns;
    tally->sum_ns += time_ns;
}

struct adv_spread adv_tally_spread(const struct adv_tally *tally, const struct adv_program *program)
{
    struct adv_tally closed = *tally;

    close_ranks_before(&closed, program->count);
    return (struct adv_spread){
        .mean_s = adv_program_mean_s(program, closed.sum_ns),
        .min_s = closed.min_ns / 1e9,
        .max_s = closed.max_ns / 1e9,
        .min_rank = program->ranks[closed.min_position],
        .max_rank = program->ranks[closed.max_position],
    };
}
