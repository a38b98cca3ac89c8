/* Tells the user when rows lack source lines because of how the code was built. */
#ifndef ADV_MERGE_LINES_H
#define ADV_MERGE_LINES_H

#include "store/store.h"

#define ADV_NOTE_NO_LINES "%s has no line information"

/* Adds one note, on the user's hottest module without line information, if that has over a tenth of
 * the CPU time. run is resolved, and its samples are in store. */
int adv_lines_note_missing(struct adv_run *run, struct adv_store *store, struct adv_error *err);

#endif
