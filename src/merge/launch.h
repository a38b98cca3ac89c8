/* What one launch has left in its pending directory. */
#ifndef ADV_MERGE_LAUNCH_H
#define ADV_MERGE_LAUNCH_H

#include "merge/source.h"
#include "profile/roster.h"
#include "store/staged.h"

struct adv_launch {
    struct adv_source source; /* first, so that its functions find the rest */
    const char *pending;
    struct adv_roster roster;
    struct adv_staged *staged; /* NULL if the collective write did not happen */
    bool step_is_over;         /* so writers that are out of sight are dead */
};

/* Close the launch also after a failure. */
int adv_launch_open(struct adv_launch *launch, const char *project_dir, const char *name,
                    struct adv_error *err);
void adv_launch_close(struct adv_launch *launch);

/* Has every writer ended or died? Where the journals cannot tell, it asks the oracle of fate.h, and
 * the endings of the ranks follow its answer. */
bool adv_launch_is_over(struct adv_launch *launch);

/* Deletes what was read. False if a journal has grown or appeared since, and is left. */
bool adv_launch_retire(struct adv_launch *launch);

#endif
