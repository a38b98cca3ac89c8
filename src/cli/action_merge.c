#include "base/clock.h"
#include "base/log.h"
#include "cli/actions.h"
#include "cli/status.h"
#include "collect/collect.h"
#include "merge/merge.h"
#include "merge/project.h"

/* A collector keeps its allocation busy while it waits; a user can interrupt. */
#define COLLECTOR_WAIT_NS (60 * ADV_SECOND)
#define USER_WAIT_NS (3600 * ADV_SECOND)

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

int adv_action_merge(const struct adv_options *options)
{
    struct adv_merge_request request = {.project_dir = adv_project_directory(options->project_dir),
                                        .wait_ns = USER_WAIT_NS};
    struct adv_merge_outcome outcome = {0};
    struct adv_project *project = NULL;
    struct adv_error err;

    /* With nothing to merge, at least there should be a project. */
    if ((request.project_dir && adv_merge(&request, &outcome, &err) < 0) ||
        (!outcome.merged && !outcome.running && !outcome.unreadable &&
         !(project = adv_project_open(options->project_dir, false, &err)))) {
        adv_log_error("%s", err.text);
        return ADV_STATUS_FAILURE;
    }
    if (project)
        adv_log_note("nothing to merge: %s is up to date", adv_project_file(project));
    if (outcome.merged)
        adv_log_note("merged %zu run%s", outcome.merged, plural(outcome.merged));
    if (outcome.running)
        adv_log_note("left %zu run%s that may still be going", outcome.running,
                     plural(outcome.running));
    adv_project_close(project);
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
