/* Adds runs to a project, or extends them. It reads the project as it was and writes to another
 * store: a draft that is to replace it, or memory, for runs that cannot be published. */
#ifndef ADV_MERGE_EDITOR_H
#define ADV_MERGE_EDITOR_H

#include "merge/progress.h"
#include "merge/source.h"

struct adv_editor;

/* from is NULL for a project that has no file yet. */
struct adv_editor *adv_editor_new(struct adv_store *from, struct adv_store *into,
                                  struct adv_progress *progress, struct adv_error *err);
void adv_editor_free(struct adv_editor *editor);

/* A source usually is one run. It extends the run that its launch has already, and makes another
 * when a rank has collected more than once. Adding the same data again changes nothing. */
int adv_editor_add(struct adv_editor *editor, struct adv_source *source, struct adv_error *err);

/* Call it after the last run. */
int adv_editor_finish(struct adv_editor *editor, struct adv_error *err);

#endif
