/* The loops that --mark-up-loops has chosen: the project's table /marks, a place in each row. */
#ifndef ADV_MERGE_MARKS_H
#define ADV_MERGE_MARKS_H

#include "store/store.h"

extern const struct adv_schema adv_mark_schema;

/* Fills in the column `marked` of survey's loops. It stays null if store has no marks that can be
 * read, since they are not worth a report. */
void adv_marks_show(struct adv_store *store, struct adv_table *survey);

#endif
