/* Writes a project's runs, under the IDs that they have, into a file of their own. */
#ifndef ADV_MERGE_SNAPSHOT_H
#define ADV_MERGE_SNAPSHOT_H

#include "merge/project.h"

struct adv_snapshot_request {
    const char *path;
    int64_t run; /* or ADV_NULL for all */
    bool pack;
    bool cache_sources;
    bool cache_binaries;
};

/* The file appears whole or not at all. It may replace an earlier snapshot, but no other file, and
 * no project's own. Files that the project has cached stay cached. */
int adv_snapshot_write(const struct adv_project *project,
                       const struct adv_snapshot_request *request, struct adv_error *err);

#endif
