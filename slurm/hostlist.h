/* Lists of hosts in Slurm's syntax, such as "n[1-4,07-09],rack[1-2]-gpu[0-3],login". A list stays
 * text, so the width of a range costs nothing. */
#ifndef ADV_SLURM_HOSTLIST_H
#define ADV_SLURM_HOSTLIST_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

/* The length of text up to its first comma outside brackets. */
size_t adv_hostlist_item_size(const char *text);

/* The functions below take only lists that pass this. */
int adv_hostlist_check(const char *list, struct adv_error *err);

/* Case does not count, and a name without a domain equals that name in any domain. */
bool adv_hostlist_has(const char *list, const char *host);

/* Whether any host of listed is in list. It takes time for each host of listed. */
bool adv_hostlist_meets(const char *list, const char *listed);

#endif
