/* Resolves a run again, with files that could not be had when it was merged. */
#ifndef ADV_MERGE_REVISE_H
#define ADV_MERGE_REVISE_H

#include "merge/progress.h"
#include "profile/profile.h"

/* Whether there is anywhere new to look for binaries or debug files. */
bool adv_revise_may_help(void);

/* Makes that true from now on, for files that may be back at their recorded paths. */
void adv_revise_demand(void);

/* Replaces the places of each module of which more is known now, and drops the notes that no longer
 * hold. Other modules keep theirs, whether or not their files still exist. Tells whether anything
 * changed. */
bool adv_revise(struct adv_profile *run, struct adv_progress *progress);

#endif
