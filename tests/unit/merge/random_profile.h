/* Valid profiles of one rank, made from the schemas so that new tables and columns are covered. */
#ifndef ADV_TESTS_MERGE_RANDOM_PROFILE_H
#define ADV_TESTS_MERGE_RANDOM_PROFILE_H

#include "profile/profile.h"

/* Initialises profile, with 2 to max_rows rows in each table of a journal. Its writer is rank + 1.
 * Equal seeds give equal definitions. */
void test_random_profile(struct adv_profile *profile, int64_t rank, size_t max_rows, uint64_t seed);

#endif
