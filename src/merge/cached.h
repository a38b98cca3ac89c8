/* Puts a run's files into a project, carries them to another, and takes binaries out again. */
#ifndef ADV_MERGE_CACHED_H
#define ADV_MERGE_CACHED_H

#include "store/store.h"

/* Files that cannot be had are left out, with a note on standard error. Call adv_cache_finish after
 * the last of these three. */
int adv_cached_add_sources(struct adv_store *into, const struct adv_run *run,
                           struct adv_error *err);
int adv_cached_add_binaries(struct adv_store *into, const struct adv_run *run,
                            struct adv_error *err);
/* Those of run's files that from holds and into lacks. */
int adv_cached_copy(struct adv_store *from, struct adv_store *into, const struct adv_run *run,
                    struct adv_error *err);

/* Makes the binaries and debug files that store holds for run searchable, in a temporary directory
 * that goes when the process exits. One that cannot be unpacked is reported and passed over. */
void adv_cached_unpack(struct adv_store *store, const struct adv_run *run);

#endif
