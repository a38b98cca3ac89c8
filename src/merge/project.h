/* A project as reports see it: the runs in its file, and those that could not be put there, because
 * they are still running or the project cannot be written. The latter are merged in memory, and
 * their IDs hold only for the moment. Runs that the search directories tell more about are resolved
 * again in memory too, unless pending launches are ignored. */
#ifndef ADV_MERGE_PROJECT_H
#define ADV_MERGE_PROJECT_H

#include "store/store.h"

struct adv_project;

/* The directory of the project at path; NULL for a project file under another name. */
const char *adv_project_directory(const char *path);

/* What to do about launches that are not in the file yet. */
enum adv_pending_use { ADV_PENDING_IGNORE, ADV_PENDING_READ, ADV_PENDING_MERGE };

/* path is a project directory or a project file. Only ADV_PENDING_MERGE changes anything. */
struct adv_project *adv_project_open(const char *path, enum adv_pending_use use,
                                     struct adv_error *err);
void adv_project_close(struct adv_project *project);

const char *adv_project_file(const struct adv_project *project);

/* The runs report, in order of ID. It has at least one row. */
const struct adv_table *adv_project_runs(const struct adv_project *project);

/* The store that holds a run. */
struct adv_store *adv_project_store(const struct adv_project *project, int64_t id);

/* The store whose place IDs and marks cover every run. */
struct adv_store *adv_project_latest_store(const struct adv_project *project);

/* The launch that a run came from, or NULL. */
const char *adv_project_launch(const struct adv_project *project, int64_t id);

#endif
