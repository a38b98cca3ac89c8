/* Stores the disassembly of a run's hot loops and functions, so that no report needs a binary. */
#ifndef ADV_MERGE_LISTING_H
#define ADV_MERGE_LISTING_H

#include "profile/run.h"

/* Adds to the table of instructions of a resolved run whose samples can be scanned. What the table
 * holds already stays, since the binary may be gone by now. Its size is bounded. */
int adv_listing_add(struct adv_run *run, struct adv_error *err);

#endif
