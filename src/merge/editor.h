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

/* Resolves the project's runs again, and counts those of which more is known now. Call it before
 * adding any source. */
int adv_editor_revise(struct adv_editor *editor, size_t *revised, struct adv_error *err);

/* Takes in the files that another project's store has cached for its run. */
int adv_editor_take_files(struct adv_editor *editor, struct adv_store *store,
                          const struct adv_run *run, struct adv_error *err);

/* Call it after the last run. */
int adv_editor_finish(struct adv_editor *editor, struct adv_error *err);

#endif
