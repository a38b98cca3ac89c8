/* What one launch has left in its pending directory. */
#ifndef ADV_MERGE_LAUNCH_H
#define ADV_MERGE_LAUNCH_H

#include "profile/roster.h"
#include "store/staged.h"

struct adv_launch {
    const char *name;
    const char *pending;
    struct adv_roster roster;
    struct adv_staged *staged; /* NULL if the collective write did not happen */
};

/* Close the launch also after a failure. */
int adv_launch_open(struct adv_launch *launch, const char *project_dir, const char *name,
                    struct adv_error *err);
void adv_launch_close(struct adv_launch *launch);

/* Did the writer take part in a collective write? */
bool adv_launch_is_staged(const struct adv_launch *launch, const struct adv_writer *writer);

/* The writer's profile, checked: its part of the staged file, and what only its journal has. */
int adv_launch_load(const struct adv_launch *launch, const struct adv_writer *writer,
                    struct adv_profile *profile, struct adv_error *err);

/* Deletes what was read. False if a journal has grown or appeared since, and is left. */
bool adv_launch_retire(struct adv_launch *launch);

#endif
