/* advmpi. It collects by itself, and so links neither MPI nor HDF5; for whatever reads or writes a
 * project file it becomes advmpi-project. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "cli/help.h"
#include "cli/installation.h"
#include "cli/options.h"
#include "cli/status.h"
#include "collect/collect.h"
#include "collect/trouble.h"

#define PROJECT_PROGRAM "advmpi-project"

static int collect(const struct adv_options *options)
{
    struct adv_collect_config config = {
        .argv = options->program,
        .working_dir = options->app_working_dir,
        .project_dir = options->project_dir,
        .analysis = "survey",
        .interval_ns = options->interval_ns,
        .auto_finalize = options->auto_finalize,
        .start_paused = options->start_paused || options->resume_after_ns,
        .resume_after_ns = options->resume_after_ns,
        .stop_after_ns = options->stop_after_ns,
        .duration_ns = options->duration_ns,
        .layer = adv_installed_library("libadvmpi-mpi.so"),
        .writer_module = adv_installed_library("libadvmpi-writer.so"),
        .project_program = adv_installed_program(PROJECT_PROGRAM),
    };

    adv_task_identify(&config.task);
    config.expected_ranks = config.task.size;
    return adv_collect(&config);
}

static int become_project_program(char **argv)
{
    const char *path = adv_installed_program(PROJECT_PROGRAM);

    execv(path, argv);
    adv_log_error("cannot run %s: %s", path, strerror(errno));
    return ADV_STATUS_FAILURE;
}

static int refuse(const struct adv_options *options, const struct adv_error *err)
{
    struct adv_task task;

    adv_task_identify(&task);
    /* No other task waits for a report. A line with no clear action may be meant to collect. */
    if (options->action == ADV_ACTION_REPORT || options->action == ADV_ACTION_COMMAND)
        adv_log_error("%s", err->text);
    else
        adv_trouble_end_launch(&task, err->text);
    return ADV_STATUS_USAGE;
}

int main(int argc, char **argv)
{
    struct adv_options options;
    struct adv_error err;

    if (adv_options_parse(argc, argv, &options, &err) < 0)
        return refuse(&options, &err);
    adv_log_set_level(adv_options_log_level(&options));
    switch (options.action) {
    case ADV_ACTION_COLLECT:
        return collect(&options);
    case ADV_ACTION_HELP:
        adv_help_print(stdout, options.help_action);
        break;
    case ADV_ACTION_VERSION:
        puts(PACKAGE_STRING);
        break;
    default:
        return become_project_program(argv);
    }
    return fflush(stdout) == 0 ? ADV_STATUS_SUCCESS : ADV_STATUS_FAILURE;
}
