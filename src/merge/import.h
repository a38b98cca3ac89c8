/* Takes the runs of one project into another. Ranks of the same launch, as from node-local
 * directories, become one run; what is there already is not added again. No binary is needed. */
#ifndef ADV_MERGE_IMPORT_H
#define ADV_MERGE_IMPORT_H

#include "merge/editor.h"

/* The project at path is only read. */
int adv_import(struct adv_editor *editor, const char *path, size_t *runs, struct adv_error *err);

#endif
