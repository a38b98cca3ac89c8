/* Self time by address, for the views of code. Time inside an MPI call is left out: it belongs to
 * the call. */
#ifndef ADV_ANALYSIS_HEAT_H
#define ADV_ANALYSIS_HEAT_H

#include "analysis/programs.h"
#include "profile/run.h"

/* One point in one program, summed over its ranks. */
struct adv_hit {
    size_t program;
    int64_t point;
    double cpu_ns;
    int64_t samples;
};

struct adv_heat {
    struct adv_hit *hits; /* most time first */
    size_t count;
};

/* The caller frees heat->hits, also after a failure. */
int adv_heat_measure(struct adv_heat *heat, const struct adv_run *run,
                     const struct adv_programs *programs, struct adv_error *err);

/* The place that owns a point's self time. */
int64_t adv_heat_place(const struct adv_profile *profile, int64_t point);

/* The place under which a point's instruction is listed: the innermost loop around it, or else its
 * machine function. Code that was inlined there is part of it. */
int64_t adv_heat_within(const struct adv_profile *profile, int64_t point);

#endif
