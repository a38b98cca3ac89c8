/* A run's source files. Code that may not include this header calls adv_run.read_source, which a
 * view sets to adv_sources_read. */
#ifndef ADV_MERGE_SOURCES_H
#define ADV_MERGE_SOURCES_H

#include "store/store.h"

/* Reads the file that run, which was loaded from a store, recorded as path: from the project's
 * cache, else from the search directories, else from path. A project may be someone else's, so only
 * regular files of bounded size that are named like source are read from disk. On failure *file is
 * empty, and err has a reason that is fit to show. */
int adv_sources_read(const struct adv_run *run, const char *path, struct adv_source_file *file,
                     struct adv_error *err);

/* For --no-source-text: every later read in this process fails. */
void adv_sources_withhold(void);

#endif
