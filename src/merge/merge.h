/* Turns the launches that are over into runs of the project file, then deletes their journals. It
 * can be killed at any moment, and repeated. */
#ifndef ADV_MERGE_MERGE_H
#define ADV_MERGE_MERGE_H

#include "store/store.h"

struct adv_merge_request {
    const char *project_dir;
    int64_t wait_ns; /* for another merge */
    /* Set by a collector, which leaves a launch that has only just ended to its own collector. */
    const char *own_launch;
};

struct adv_merge_outcome {
    size_t merged;
    size_t running;
    size_t unreadable; /* each has been reported */
    bool own_is_running;
};

int adv_merge(const struct adv_merge_request *request, struct adv_merge_outcome *outcome,
              struct adv_error *err);

/* Takes in the runs of the project other, and tells how many it has. */
int adv_merge_import(const struct adv_merge_request *request, const char *other, size_t *runs,
                     struct adv_error *err);

/* Resolves the runs of a project directory or file again, if there is anywhere new to look, and
 * counts those that gained by it. */
int adv_merge_revise(const char *project, int64_t wait_ns, size_t *revised, struct adv_error *err);

/* The project file at path, or NULL in *store if there is none. */
int adv_merge_open_existing(const char *path, struct adv_store **store, struct adv_error *err);

#endif
