/* --ranks on a report. */
#ifndef ADV_CLI_RANK_FILTER_H
#define ADV_CLI_RANK_FILTER_H

#include "merge/view.h"
#include "slurm/ranklist.h"

/* per-node means the first profiled rank of each node. */
int adv_rank_filter_apply(struct adv_view *view, const struct adv_ranklist *list,
                          struct adv_error *err);

#endif
