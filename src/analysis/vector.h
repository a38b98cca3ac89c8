/* How well each source loop is vectorized. It has several copies in the machine code (vector body,
 * peel, remainder, inlined copies), and each counts by the time that was spent in it. */
#ifndef ADV_ANALYSIS_VECTOR_H
#define ADV_ANALYSIS_VECTOR_H

#include "base/map.h"
#include "profile/profile.h"
#include "profile/results.h"

/* Set profile and zero the rest. */
struct adv_vectors {
    const struct adv_profile *profile;
    struct adv_map loops;  /* by program and place, to the loop's latest copy */
    struct adv_map copies; /* by program, place and mix */
    struct adv_loop_copy *items;
    size_t capacity;
    double cpu_ns;
};

/* Time outside MPI whose innermost frame is context. */
void adv_vectors_add(struct adv_vectors *vectors, size_t program, int64_t context, double cpu_ns);

/* Fills the columns on vectorization and on the compiler. */
void adv_vectors_report(const struct adv_vectors *vectors, size_t program, int64_t place,
                        struct adv_survey_result *row);

/* The share of the added time that is in vectorized loops; NaN if no code was examined. */
double adv_vectors_fraction(const struct adv_vectors *vectors);

void adv_vectors_free(struct adv_vectors *vectors);

#endif
