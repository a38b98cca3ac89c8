/* The staged file: ranks' profiles as their collectors hold them, side by side in shared tables.
 * Written collectively (staged_write.h), and read by the merge. */
#ifndef ADV_STORE_STAGED_H
#define ADV_STORE_STAGED_H

#include "profile/profile.h"

struct adv_staged;

/* A staged file has its name only once it is whole. */
struct adv_staged *adv_staged_open(const char *path, struct adv_error *err);
void adv_staged_close(struct adv_staged *staged);

/* The sequence number of the journal record that writer's part equals, or 0 if it has no part. */
int64_t adv_staged_sequence(const struct adv_staged *staged, int64_t writer);

/* Replaces profile's rows with writer's part, unchecked. Cheapest in the order of ranks. */
int adv_staged_read(struct adv_staged *staged, int64_t writer, struct adv_profile *profile,
                    struct adv_error *err);

/* Removes what a killed collective write of path left beside it. None may be under way. */
void adv_staged_remove_temporaries(const char *path);

#endif
