/* Slowness that comes from where a rank runs, and not from its work. */
#ifndef ADV_ANALYSIS_MACHINES_H
#define ADV_ANALYSIS_MACHINES_H

#include "analysis/blame.h"

/* For each row of ADV_RANKS: are there more ranks on its cores than cores? The caller frees it. */
bool *adv_machines_crowded(const struct adv_table *ranks);

/* Are all ranks on the node of the team's slowest slower than the rest, in the same places and by a
 * similar factor? */
bool adv_machines_slow_node(const struct adv_blame *blame, const struct adv_team *team);

/* Is the team's slowest rank on a crowded core, unlike others, and no slower than that explains?
 * Ranks on two hardware threads of a core slow each other without ever being queued. */
bool adv_machines_slow_core(const struct adv_blame *blame, const struct adv_team *team);

#endif
