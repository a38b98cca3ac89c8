/* Where the editor gets ranks from: a launch's pending directory, or a run of another project. */
#ifndef ADV_MERGE_SOURCE_H
#define ADV_MERGE_SOURCE_H

#include "merge/gather.h"

/* One collection by one rank. */
struct adv_entry {
    int64_t rank;
    int64_t writer;
    int64_t sequence; /* of two copies of a collection, the higher is the later */
    int64_t start_unix_ns;
};

struct adv_source {
    const char *launch;
    struct adv_entry *entries; /* by rank, then by age */
    size_t count;

    /* Called for each run that takes entries: once to begin, then for each in ascending order. They
     * may add notes to run, and make its writer serial. A rank that cannot be read is only noted.
     */
    int (*begin)(struct adv_source *source, struct adv_gather *gather, struct adv_run *run,
                 struct adv_error *err);
    int (*add)(struct adv_source *source, size_t entry, struct adv_gather *gather,
               struct adv_run *run, struct adv_error *err);
};

#endif
