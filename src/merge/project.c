#include "merge/project.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/intern.h"
#include "base/log.h"
#include "base/map.h"
#include "base/memory.h"
#include "merge/editor.h"
#include "merge/launch.h"
#include "merge/marks.h"
#include "merge/merge.h"
#include "merge/revise.h"
#include "merge/view.h"
#include "profile/pending.h"
#include "profile/results.h"
#include "store/cache.h"

#define LOCK_WAIT_NS (10 * ADV_SECOND)
#define ATTEMPTS 3

struct adv_project {
    const char *directory; /* NULL for a project file under another name */
    const char *file;
    struct adv_store *published;
    struct adv_store *overlay;
    struct adv_map in_overlay; /* run IDs */
    struct adv_table runs;
    bool merged;  /* so launches that cannot be read have been reported */
    bool revises; /* runs of the file are resolved again, into the overlay */
};

struct adv_store *adv_project_store(const struct adv_project *project, int64_t id)
{
    return adv_map_get(&project->in_overlay, (uint64_t)id) < 0 ? project->published
                                                               : project->overlay;
}

struct adv_store *adv_project_latest_store(const struct adv_project *project)
{
    return project->overlay ? project->overlay : project->published;
}

const char *adv_project_directory(const char *path)
{
    const char *base = basename(path);
    struct stat status;

    if (stat(path, &status) < 0 || S_ISDIR(status.st_mode))
        return path;
    return strcmp(base, ADV_PROJECT_FILE) == 0
               ? adv_intern_format("%.*s.", (int)(base - path), path)
               : NULL;
}

static int locate(struct adv_project *project, const char *path, struct adv_error *err)
{
    if (access(path, F_OK) < 0)
        return adv_error_errno(err, "no project at %s", path);
    project->directory = adv_project_directory(path);
    project->file = project->directory != path ? path
                                               : adv_intern_format("%s%s" ADV_PROJECT_FILE, path,
                                                                   *basename(path) ? "/" : "");
    return 0;
}

static int add_pending(const struct adv_project *project, struct adv_editor *editor,
                       const char *name, struct adv_error *err)
{
    struct adv_launch launch;
    struct adv_error cause;
    int rc = 0;

    if (adv_launch_open(&launch, project->directory, name, &cause) < 0) {
        if (!project->merged && errno != EACCES)
            adv_log_error("%s", cause.text);
    } else if (launch.roster.count) {
        adv_launch_is_over(&launch);
        rc = adv_editor_add(editor, &launch.source, err);
    } else if (!project->merged && launch.roster.damaged_bytes) {
        adv_log_error("%s holds no record that can be read", launch.pending);
    }
    adv_launch_close(&launch);
    return rc;
}

static int fill_overlay(struct adv_project *project, const struct adv_names *pending,
                        struct adv_error *err)
{
    struct adv_progress progress = {0};
    struct adv_editor *editor =
        adv_editor_new(project->published, project->overlay, &progress, err);
    size_t revised;
    int rc = editor ? 0 : -1;

    adv_cache_borrow(project->overlay, project->published);
    /* As in a view, marks that cannot be read are not worth a report. */
    if (project->published)
        adv_store_copy_table(project->published, project->overlay, ADV_SHELF_PROJECT, 0,
                             &adv_mark_schema, NULL);
    if (rc == 0 && project->revises)
        rc = adv_editor_revise(editor, &revised, err);
    for (size_t i = 0; rc == 0 && i < pending->count; i++)
        rc = add_pending(project, editor, pending->items[i], err);
    if (rc == 0)
        rc = adv_editor_finish(editor, err);
    adv_progress_end(&progress);
    adv_editor_free(editor);
    return rc;
}

static int open_overlay(struct adv_project *project, struct adv_error *err)
{
    struct adv_names pending = {0};
    int rc = 0;

    if (project->directory)
        adv_pending_launches(project->directory, &pending);
    if (pending.count || project->revises) {
        project->overlay = adv_store_new_in_memory(err);
        rc = project->overlay ? fill_overlay(project, &pending, err) : -1;
    }
    free(pending.items);
    return rc;
}

static int compare_runs(const void *a, const void *b)
{
    int64_t x = ((const struct adv_run_result *)a)->id;
    int64_t y = ((const struct adv_run_result *)b)->id;

    return (x > y) - (x < y);
}

/* A damaged run is reported and left out, unless it leaves nothing. */
static int list_runs(struct adv_project *project, struct adv_store *store, struct adv_error *err)
{
    int64_t *ids = NULL;
    size_t count = 0;
    int rc = store ? adv_store_list_runs(store, &ids, &count, err) : 0;

    for (size_t i = count; rc == 0 && i-- > 0;) {
        struct adv_view *view;
        const struct adv_table *row;
        if (store == project->overlay)
            adv_map_put(&project->in_overlay, (uint64_t)ids[i], 1);
        if (store != adv_project_store(project, ids[i]))
            continue;
        view = adv_view_new(store, ids[i]);
        row = adv_view_table(view, ADV_REPORT_RUNS, err);
        if (row)
            ((struct adv_run_result *)adv_table_add(&project->runs, row->cells))->id = ids[i];
        else if (i == 0 && project->runs.count == 0)
            rc = -1;
        else
            adv_log_error("run %" PRId64 " is left out: %s", ids[i], err->text);
        adv_view_free(view);
    }
    free(ids);
    return rc;
}

static void close_stores(struct adv_project *project)
{
    if (project->overlay)
        adv_store_close(project->overlay);
    if (project->published)
        adv_store_close(project->published);
    project->overlay = project->published = NULL;
}

static int64_t file_version(const char *path)
{
    struct stat status;

    return stat(path, &status) < 0 ? 0 : status.st_mtim.tv_nsec ^ (int64_t)status.st_ino;
}

static int open_stores(struct adv_project *project, bool pending, struct adv_error *err)
{
    int rc = -1;

    /* A merge that publishes meanwhile takes away journals that our copy of the file lacks. */
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        int64_t version = file_version(project->file);
        close_stores(project);
        rc = adv_merge_open_existing(project->file, &project->published, err);
        if (rc == 0 && pending)
            rc = open_overlay(project, err);
        if (!pending || version == file_version(project->file))
            break;
    }
    return rc;
}

static int load(struct adv_project *project, enum adv_pending_use use, struct adv_error *err)
{
    struct adv_merge_request request = {.project_dir = project->directory, .wait_ns = LOCK_WAIT_NS};
    struct adv_merge_outcome outcome;
    bool merges = use == ADV_PENDING_MERGE && project->directory;

    project->merged = merges && adv_merge(&request, &outcome, err) == 0;
    if (merges && !project->merged)
        adv_log_detail("reporting from memory: %s", err->text);
    if (open_stores(project, use != ADV_PENDING_IGNORE, err) < 0 ||
        list_runs(project, project->overlay, err) < 0 ||
        list_runs(project, project->published, err) < 0)
        return -1;
    if (project->runs.count == 0 && project->published)
        return adv_error_set(err, "%s holds no run", project->file);
    if (project->runs.count == 0)
        return adv_error_set(err,
                             "no project at %s: name one with --project-dir, or make one with "
                             "advmpi --collect survey -- PROGRAM",
                             project->file);
    qsort(project->runs.cells, project->runs.count, sizeof(struct adv_run_result), compare_runs);
    return 0;
}

struct adv_project *adv_project_open(const char *path, enum adv_pending_use use,
                                     struct adv_error *err)
{
    struct adv_project *project = adv_alloc(1, sizeof *project);

    project->runs.schema = adv_report_schema(ADV_REPORT_RUNS);
    project->revises = adv_revise_may_help();
    if (locate(project, path, err) == 0 && load(project, use, err) == 0)
        return project;
    adv_project_close(project);
    return NULL;
}

void adv_project_close(struct adv_project *project)
{
    if (!project)
        return;
    close_stores(project);
    adv_map_free(&project->in_overlay);
    adv_table_free(&project->runs);
    free(project);
}

const char *adv_project_file(const struct adv_project *project)
{
    return project->file;
}

const struct adv_table *adv_project_runs(const struct adv_project *project)
{
    return &project->runs;
}

const char *adv_project_launch(const struct adv_project *project, int64_t id)
{
    struct adv_table origin = {.schema = &adv_origin_schema};
    const char *launch = NULL;

    if (adv_store_read(adv_project_store(project, id), ADV_SHELF_RUN, id, &origin, NULL) > 0 &&
        origin.count)
        launch = ((struct adv_origin_row *)adv_table_row(&origin, 0))->launch;
    adv_table_free(&origin);
    return launch;
}
