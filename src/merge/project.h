/* A project as reports see it: the runs in its file, and those that could not be put there, because
 * they are still running or the project cannot be written. The latter are merged in memory, and
 * their IDs hold only for the moment. */
#ifndef ADV_MERGE_PROJECT_H
#define ADV_MERGE_PROJECT_H

#include "base/error.h"
#include "profile/report_names.h"
#include "profile/table.h"

struct adv_project;

/* The directory of the project at path; NULL for a project file under another name. */
const char *adv_project_directory(const char *path);

/* path is a project directory or a project file. With pending, launches that are over are merged
 * first; without it, only the file is read. */
struct adv_project *adv_project_open(const char *path, bool pending, struct adv_error *err);
void adv_project_close(struct adv_project *project);

const char *adv_project_file(const struct adv_project *project);

/* The runs report, in order of ID. It has at least one row. */
const struct adv_table *adv_project_runs(const struct adv_project *project);

/* The ID of the latest run of a launch, or -1. */
int64_t adv_project_find_launch(struct adv_project *project, const char *launch);

/* The results of one run: stored ones where there are some, the others worked out on demand. */
struct adv_view;

struct adv_view *adv_view_new(struct adv_project *project, int64_t id);
void adv_view_free(struct adv_view *view);

/* Owned by view. */
const struct adv_table *adv_view_table(struct adv_view *view, enum adv_report report,
                                       struct adv_error *err);

#endif
