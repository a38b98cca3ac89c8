#include "merge/merge.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/intern.h"
#include "base/log.h"
#include "base/memory.h"
#include "merge/import.h"
#include "merge/launch.h"
#include "merge/project.h"
#include "merge/revise.h"
#include "profile/pending.h"

#define JUST_ENDED_NS (5 * ADV_SECOND)
#define ABANDONED_S 120

/* A task may append to a journal while we merge it. */
#define ROUNDS 4

struct round {
    const struct adv_merge_request *request;
    struct adv_merge_outcome *outcome;
    struct adv_launch *launches; /* to be merged, oldest first */
    size_t count;
};

int adv_merge_open_existing(const char *path, struct adv_store **store, struct adv_error *err)
{
    *store = NULL;
    if (access(path, F_OK) < 0 && errno == ENOENT)
        return 0;
    *store = adv_store_open(path, err);
    return *store ? 0 : -1;
}

/* A directory in which no collector came to write, and none is about to. */
static bool is_abandoned(const struct adv_launch *launch)
{
    struct stat status;

    return launch->roster.damaged_bytes == 0 && stat(launch->pending, &status) == 0 &&
           time(NULL) - status.st_mtime > ABANDONED_S;
}

/* Its last collector may not yet have claimed it, and would then print no summary. */
static bool awaits_own_collector(const struct adv_launch *launch)
{
    for (size_t i = 0; i < launch->roster.count; i++) {
        const struct adv_record_header *last = &launch->roster.writers[i].last;
        if ((last->flags & ADV_RECORD_ENDED) && adv_clock_unix_ns() - last->unix_ns < JUST_ENDED_NS)
            return access(adv_intern_format("%s/" ADV_PENDING_CLOSER, launch->pending), F_OK) < 0;
    }
    return false;
}

static bool is_due(struct round *round, struct adv_launch *launch, const char *name)
{
    const struct adv_merge_request *request = round->request;
    struct adv_error cause;

    if (adv_launch_open(launch, request->project_dir, name, &cause) < 0) {
        /* In a shared project, other users' launches are theirs to merge. */
        if (errno != EACCES) {
            adv_log_error("%s", cause.text);
            round->outcome->unreadable++;
        }
        return false;
    }
    if (launch->roster.count == 0) {
        if (launch->roster.damaged_bytes) {
            adv_log_error("%s holds no record that can be read", launch->pending);
            round->outcome->unreadable++;
        } else if (is_abandoned(launch)) {
            adv_launch_retire(launch);
        }
        return false;
    }
    /* If each task of an array asked about all the others, the controller would be flooded. */
    if (!(request->own_launch ? adv_roster_is_over(&launch->roster) : adv_launch_is_over(launch))) {
        round->outcome->running++;
        round->outcome->own_is_running |= name == request->own_launch;
        return false;
    }
    return !request->own_launch || name == request->own_launch || !awaits_own_collector(launch);
}

static int compare_starts(const void *a, const void *b)
{
    int64_t x = ((const struct adv_launch *)a)->roster.writers->last.start_unix_ns;
    int64_t y = ((const struct adv_launch *)b)->roster.writers->last.start_unix_ns;

    return (x > y) - (x < y);
}

static void find_due(struct round *round, const struct adv_names *names)
{
    round->launches = adv_alloc(names->count, sizeof *round->launches);
    for (size_t i = 0; i < names->count; i++) {
        if (is_due(round, &round->launches[round->count], names->items[i]))
            round->count++;
        else
            adv_launch_close(&round->launches[round->count]);
    }
    qsort(round->launches, round->count, sizeof *round->launches, compare_starts);
}

/* Returns 1 if there is nothing to publish. */
typedef int edit_function(struct adv_editor *editor, void *context, struct adv_error *err);

static int edit(const char *path, struct adv_draft *draft, edit_function *change, void *context,
                struct adv_error *err)
{
    struct adv_progress progress = {.draft = draft};
    struct adv_editor *editor = NULL;
    struct adv_store *from;
    struct adv_store *into;
    int rc = -1;

    if (adv_merge_open_existing(path, &from, err) == 0 && (into = adv_draft_store(draft, err)) &&
        (editor = adv_editor_new(from, into, &progress, err)))
        rc = change(editor, context, err);
    if (rc == 0)
        rc = adv_editor_finish(editor, err);
    adv_progress_end(&progress);
    adv_editor_free(editor);
    if (from)
        adv_store_close(from);
    if (rc == 0)
        return adv_draft_publish(draft, err);
    return rc < 0 ? -1 : 0;
}

static int add_launches(struct adv_editor *editor, void *context, struct adv_error *err)
{
    struct round *round = context;
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < round->count; i++)
        rc = adv_editor_add(editor, &round->launches[i].source, err);
    return rc;
}

struct import {
    const char *path;
    size_t runs;
};

static int add_project(struct adv_editor *editor, void *context, struct adv_error *err)
{
    struct import *import = context;

    return adv_import(editor, import->path, &import->runs, err);
}

int adv_merge_import(const struct adv_merge_request *request, const char *other, size_t *runs,
                     struct adv_error *err)
{
    const char *path = adv_intern_format("%s/" ADV_PROJECT_FILE, request->project_dir);
    struct adv_draft *draft = adv_draft_lock(path, request->wait_ns, err);
    struct import import = {other, 0};
    int rc = draft ? edit(path, draft, add_project, &import, err) : -1;

    adv_draft_close(draft);
    *runs = import.runs;
    return rc;
}

static int revise_runs(struct adv_editor *editor, void *context, struct adv_error *err)
{
    size_t *revised = context;

    return adv_editor_revise(editor, revised, err) < 0 ? -1 : *revised == 0;
}

int adv_merge_revise(const char *project, int64_t wait_ns, size_t *revised, struct adv_error *err)
{
    const char *directory = adv_project_directory(project);
    const char *path = directory ? adv_intern_format("%s/" ADV_PROJECT_FILE, directory) : project;
    struct adv_draft *draft;
    int rc;

    *revised = 0;
    if (!adv_revise_may_help() || access(path, F_OK) < 0)
        return 0;
    draft = adv_draft_lock(path, wait_ns, err);
    rc = draft ? edit(path, draft, revise_runs, revised, err) : -1;
    adv_draft_close(draft);
    return rc;
}

/* Returns 1 if another round is needed. */
static int merge_round(struct round *round, struct adv_error *err)
{
    const char *directory = round->request->project_dir;
    const char *path = adv_intern_format("%s/" ADV_PROJECT_FILE, directory);
    struct adv_draft *draft = NULL;
    struct adv_names names = {0};
    int rc = 0;

    if (adv_pending_launches(directory, &names) < 0)
        return adv_error_errno(err, "cannot read the project directory %s", directory);
    if (names.count && !(draft = adv_draft_lock(path, round->request->wait_ns, err)))
        rc = -1;
    /* Only under the lock, since another merge deletes what it has published. */
    if (draft)
        find_due(round, &names);
    if (round->count)
        rc = edit(path, draft, add_launches, round, err);
    for (size_t i = 0; i < round->count; i++) {
        if (rc >= 0 && adv_launch_retire(&round->launches[i]))
            round->outcome->merged++;
        else if (rc >= 0)
            rc = 1;
        adv_launch_close(&round->launches[i]);
    }
    adv_draft_close(draft);
    free(round->launches);
    free(names.items);
    return rc;
}

int adv_merge(const struct adv_merge_request *request, struct adv_merge_outcome *outcome,
              struct adv_error *err)
{
    int rc = 1;

    *outcome = (struct adv_merge_outcome){0};
    for (int i = 0; rc == 1 && i < ROUNDS; i++) {
        *outcome = (struct adv_merge_outcome){.merged = outcome->merged};
        rc = merge_round(&(struct round){.request = request, .outcome = outcome}, err);
    }
    return rc < 0 ? -1 : 0;
}
