/* The timeline report: a row for each rank and time slice. */
#include "analysis/builders.h"

int adv_build_timeline(const struct adv_inputs *in, struct adv_table *out, struct adv_error *err)
{
    const struct adv_table *ranks = adv_analysis_table(in->analysis, ADV_REPORT_RANKS, err);

    for (size_t i = 0; ranks && i < ranks->count; i++) {
        const struct adv_rank_result *rank = adv_table_row(ranks, i);
        adv_table_add(out,
                      &(struct adv_timeline_result){rank->rank, 0, rank->elapsed_s, rank->compute_s,
                                                    rank->mpi_s, ADV_NULL, rank->wait_s, NULL});
    }
    return ranks ? 0 : -1;
}
