/* The imbalance report: the code, and the ranks, that make other ranks wait. */
#include "analysis/builders.h"
#include "analysis/order.h"
#include "base/intern.h"

int adv_build_imbalance(const struct adv_inputs *in, struct adv_table *out, struct adv_error *err)
{
    (void)err;
    for (size_t i = 0; i < in->stacks->spot_count; i++) {
        const struct adv_spot *spot = &in->stacks->spots[i];
        const struct adv_program *program = &in->programs.items[spot->program];
        const struct adv_place_row *place =
            adv_profile_row(&in->run->profile, ADV_PLACES, spot->place);
        struct adv_spread self = adv_tally_spread(&spot->self, program);
        struct adv_imbalance_result *row;

        if (place->kind == adv_intern("mpi") || self.max_s < 1.2 * self.mean_s + 0.1)
            continue;
        row = adv_place_report(&in->run->profile, spot->place, out);
        row->cause = adv_intern(ADV_CAUSE_WORK);
        row->slow_ranks = adv_intern_format("%d", (int)self.max_rank);
        row->slowest_rank = self.max_rank;
        row->slow_s = self.max_s;
        row->mean_s = self.mean_s;
        row->gain_s = row->excess_s = self.max_s - self.mean_s;
        row->program = program->path;
    }
    adv_order_largest_first(out, "gain_s");
    return 0;
}
