/* A run's ranks, grouped by the program that they ran: only ranks of one program are compared. */
#ifndef ADV_ANALYSIS_PROGRAMS_H
#define ADV_ANALYSIS_PROGRAMS_H

#include "profile/profile.h"

struct adv_program {
    const char *path;
    int64_t *ranks; /* ascending */
    size_t count;
    size_t capacity;
};

struct adv_member {
    size_t program;
    size_t position; /* in the program's ranks */
};

struct adv_programs {
    struct adv_program *items;
    size_t count;
    struct adv_member *members; /* for each row of ADV_RANKS */
};

void adv_programs_init(struct adv_programs *programs, const struct adv_table *ranks);
void adv_programs_free(struct adv_programs *programs);

/* The mean in seconds of a time summed over the program's ranks. */
static inline double adv_program_mean_s(const struct adv_program *program, double sum_ns)
{
    return sum_ns / (double)program->count / 1e9;
}

/* A map key for a pair of row numbers. */
static inline uint64_t adv_pair_key(size_t high, int64_t low)
{
    return (uint64_t)high << 32 | (uint32_t)low;
}

#endif
