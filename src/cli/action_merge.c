#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/intern.h"
#include "base/log.h"
#include "base/memory.h"
#include "cli/actions.h"
#include "cli/status.h"
#include "collect/collect.h"
#include "merge/merge.h"
#include "merge/project.h"
#include "merge/share.h"

/* A collector keeps its allocation busy while it waits; a user can interrupt. */
#define COLLECTOR_WAIT_NS (60 * ADV_SECOND)
#define USER_WAIT_NS (3600 * ADV_SECOND)

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* MPI_Init would hang unless every task calls it, once: a script may run us on some tasks only, or
 * after an MPI program. And it aborts under a launcher that offers no PMI. */
static bool can_start_mpi(const struct adv_task *task)
{
    static const char *const launchers[] = {"slurmstepd", "mpirun", "mpiexec",
                                            "orte",       "prte",   "hydra_"};
    struct adv_buffer parent = {0};
    bool direct = false;

    if (adv_file_read(adv_intern_format("/proc/%d/comm", getppid()), 64, &parent) == 0) {
        for (size_t i = 0; i < ADV_LENGTH(launchers); i++)
            direct |= strncmp(parent.bytes, launchers[i], strlen(launchers[i])) == 0;
    }
    adv_buffer_free(&parent);
    return direct && task->size > 1 &&
           (task->launcher == ADV_LAUNCHER_OTHER || getenv("PMIX_RANK"));
}

static int import_all(const struct adv_options *options, const struct adv_merge_request *request,
                      struct adv_error *err)
{
    if (!request->project_dir)
        return adv_error_set(err, "--import-dir needs a project directory, and %s is a file",
                             options->project_dir);
    if (adv_file_make_directories(request->project_dir) < 0)
        return adv_error_errno(err, "cannot use the project directory %s", request->project_dir);
    for (size_t i = 0; i < options->import_dirs.count; i++) {
        size_t runs;
        if (adv_merge_import(request, options->import_dirs.items[i], &runs, err) < 0)
            return -1;
        adv_log_note("took in %zu run%s from %s", runs, plural(runs),
                     options->import_dirs.items[i]);
    }
    return 0;
}

/* With nothing to merge, there should at least be a project. */
static int confirm_project(const char *path, struct adv_error *err)
{
    struct adv_project *project = adv_project_open(path, ADV_PENDING_IGNORE, err);

    if (!project)
        return -1;
    adv_log_note("nothing to merge: %s is up to date", adv_project_file(project));
    adv_project_close(project);
    return 0;
}

int adv_action_merge(const struct adv_options *options)
{
    struct adv_merge_request request = {.project_dir = adv_project_directory(options->project_dir),
                                        .wait_ns = USER_WAIT_NS};
    bool importing = options->import_dirs.count > 0;
    struct adv_merge_outcome outcome = {0};
    size_t revised = 0;
    struct adv_task task;
    struct adv_error err;

    adv_task_identify(&task);
    if (request.project_dir && can_start_mpi(&task) && !adv_share_stage(request.project_dir))
        return ADV_STATUS_SUCCESS;
    if (adv_merge_revise(options->project_dir, request.wait_ns, &revised, &err) < 0 ||
        (importing && import_all(options, &request, &err) < 0) ||
        (request.project_dir && adv_merge(&request, &outcome, &err) < 0) ||
        (!importing && !revised && !outcome.merged && !outcome.running && !outcome.unreadable &&
         confirm_project(options->project_dir, &err) < 0)) {
        adv_log_error("%s", err.text);
        return ADV_STATUS_FAILURE;
    }
    if (revised)
        adv_log_note("resolved %zu run%s again", revised, plural(revised));
    if (outcome.merged)
        adv_log_note("merged %zu run%s", outcome.merged, plural(outcome.merged));
    if (outcome.running)
        adv_log_note("left %zu run%s that may still be going", outcome.running,
                     plural(outcome.running));
    return outcome.unreadable ? ADV_STATUS_FAILURE : ADV_STATUS_SUCCESS;
}

int adv_action_finish(const struct adv_options *options, const char *launch)
{
    struct adv_merge_request request = {options->project_dir, COLLECTOR_WAIT_NS, launch};
    struct adv_merge_outcome outcome;
    struct adv_error err;

    if (adv_merge(&request, &outcome, &err) < 0) {
        adv_log_error("%s; the profile is kept in its journals for advmpi --merge", err.text);
        return ADV_STATUS_FAILURE;
    }
    if (outcome.own_is_running)
        return ADV_FINISH_AGAIN;
    if (adv_log_shows(ADV_LOG_NORMAL) &&
        adv_action_announce(options->project_dir, launch, &err) < 0) {
        adv_log_error("%s", err.text);
        return ADV_STATUS_FAILURE;
    }
    return ADV_STATUS_SUCCESS;
}
