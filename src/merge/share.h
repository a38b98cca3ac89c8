/* The parallel part of a merge under a launcher. For each launch that missed its collective write,
 * every process replays a share of the journals, and all write the staged file together. */
#ifndef ADV_MERGE_SHARE_H
#define ADV_MERGE_SHARE_H

#include <stdbool.h>

/* Starts and ends MPI. True in the one process that is to go on with adv_merge, which also deals
 * with whatever failed here. */
bool adv_share_stage(const char *project_dir);

#endif
