#include "merge/snapshot.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/intern.h"
#include "merge/cached.h"
#include "merge/marks.h"
#include "profile/pending.h"
#include "profile/report_names.h"
#include "profile/results.h"
#include "store/cache.h"
#include "store/draft.h"

#define LOCK_WAIT_NS (10 * ADV_SECOND)

static bool is_same_file(const char *a, const char *b)
{
    struct stat x;
    struct stat y;

    return stat(a, &x) == 0 && stat(b, &y) == 0 && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

static const char *directory_of(const char *path)
{
    return adv_intern_format("%.*s.", (int)(basename(path) - path), path);
}

/* A project whose first run is still going has no file yet. */
static int check_target(const struct adv_project *project, const char *path, struct adv_error *err)
{
    const char *file = adv_project_file(project);
    char real[PATH_MAX];
    bool exists = realpath(path, real) != NULL;
    struct stat status;

    if (!exists && lstat(path, &status) == 0)
        return adv_error_set(err, "will not write a snapshot through %s, a broken link", path);
    if (is_same_file(path, file) ||
        (exists && (strcmp(basename(real), ADV_PROJECT_FILE) == 0 ||
                    strcmp(basename(path), ADV_PROJECT_FILE) == 0)) ||
        (strcmp(basename(path), basename(file)) == 0 &&
         is_same_file(directory_of(path), directory_of(file))))
        return adv_error_set(err, "will not overwrite the project file %s with a snapshot", path);
    return 0;
}

static int copy_files(struct adv_store *from, struct adv_store *into, const struct adv_run *run,
                      const struct adv_snapshot_request *request, struct adv_error *err)
{
    if (adv_cached_copy(from, into, run, err) < 0 ||
        (request->cache_sources && adv_cached_add_sources(into, run, err) < 0))
        return -1;
    if (!request->cache_binaries)
        return 0;
    adv_cached_unpack(from, run);
    return adv_cached_add_binaries(into, run, err);
}

/* Table by table, so that all is checked and compressed anew. */
static int copy_run(struct adv_store *from, struct adv_store *into, int64_t id,
                    const struct adv_snapshot_request *request, struct adv_error *err)
{
    struct adv_run run;
    int rc = -1;

    if (adv_store_load_run(from, id, &run, err) == 0 && adv_store_save_run(into, &run, err) == 0 &&
        adv_store_copy_bulk(into, &run, err) == 0)
        rc = copy_files(from, into, &run, request, err);
    for (int report = 0; rc == 0 && report < ADV_REPORT_COUNT; report++)
        rc =
            adv_store_copy_table(from, into, ADV_SHELF_REPORTS, id, adv_report_schema(report), err);
    adv_profile_free(&run.profile);
    return rc;
}

static int fill(const struct adv_project *project, struct adv_store *into,
                const struct adv_snapshot_request *request, struct adv_error *err)
{
    const struct adv_table *runs = adv_project_runs(project);
    struct adv_store *latest = adv_project_latest_store(project);

    if (request->pack)
        adv_store_pack(into);
    for (size_t i = 0; i < runs->count; i++) {
        int64_t id = ((const struct adv_run_result *)adv_table_row(runs, i))->id;
        if ((request->run == ADV_NULL || request->run == id) &&
            copy_run(adv_project_store(project, id), into, id, request, err) < 0)
            return -1;
    }
    if (adv_store_copy_table(latest, into, ADV_SHELF_PROJECT, 0, &adv_place_id_schema, err) < 0 ||
        adv_store_copy_table(latest, into, ADV_SHELF_PROJECT, 0, &adv_mark_schema, err) < 0)
        return -1;
    return adv_cache_finish(into, err);
}

int adv_snapshot_write(const struct adv_project *project,
                       const struct adv_snapshot_request *request, struct adv_error *err)
{
    struct adv_draft *draft = NULL;
    struct adv_store *into;
    int rc = -1;

    if (check_target(project, request->path, err) == 0 &&
        (draft = adv_draft_lock(request->path, LOCK_WAIT_NS, err)) &&
        (into = adv_draft_empty_store(draft, err)) && fill(project, into, request, err) == 0)
        rc = adv_draft_publish(draft, err);
    adv_draft_close(draft);
    return rc;
}
