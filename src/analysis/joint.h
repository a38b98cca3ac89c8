/* Reads several bulk tables side by side, a rank at a time. */
#ifndef ADV_ANALYSIS_JOINT_H
#define ADV_ANALYSIS_JOINT_H

#include "profile/run.h"

#define ADV_JOINT(id) (UINT64_C(1) << (id))

/* tables is indexed by enum adv_table_id; those that were not asked for are empty. */
typedef void adv_joint_visit(void *context, size_t rank_index, const struct adv_table *tables);

/* Visits count rows of ADV_RANKS from first on. wanted is made of ADV_JOINT bits. Read
 * with ADV_CALLS, a site's slices hold no more time than its calls. */
int adv_joint_scan(const struct adv_run *run, size_t first, size_t count, uint64_t wanted,
                   adv_joint_visit *visit, void *context, struct adv_error *err);

#endif
