/* How one time is spread over the ranks of a program, in constant memory. A rank that adds nothing
 * costs nothing, and counts as 0. */
#ifndef ADV_ANALYSIS_SPREAD_H
#define ADV_ANALYSIS_SPREAD_H

#include "analysis/programs.h"

/* A zeroed struct has seen no rank. */
struct adv_tally {
    double sum_ns;
    double open_ns; /* of the rank at next - 1, which may still add more */
    size_t next;
    bool has_bounds;
    double min_ns;
    double max_ns;
    size_t min_position;
    size_t max_position;
};

struct adv_spread {
    double mean_s;
    double min_s;
    double max_s;
    int64_t min_rank; /* the first, where ranks tie */
    int64_t max_rank;
};

/* Ranks come in order of their position in the program. */
void adv_tally_add(struct adv_tally *tally, size_t position, double time_ns);

struct adv_spread adv_tally_spread(const struct adv_tally *tally,
                                   const struct adv_program *program);

#endif
