/* The SPANK plugin behind srun --advmpi. It is a guest in srun, sbatch and slurmstepd, and needs
 * libc alone. While slurmstepd is root it only notes the options; the rest happens as the job's
 * user. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <slurm/spank.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "slurm/spank_task.h"
#include "slurm/task.h"

SPANK_PLUGIN(advmpi, 1)

enum option { COLLECT, RANKS, PROJECT_DIR, OPTIONS };

static char *values[OPTIONS];
static const char *configured_advmpi;

static bool is_wanted(void)
{
    return values[COLLECT] && strcmp(values[COLLECT], "none") != 0;
}

/* Both paths have room for PATH_MAX bytes. */
static bool find_beside(const char *file, const char *relative, char *found)
{
    char real[PATH_MAX];
    char path[2 * PATH_MAX];

    if (!realpath(file, real))
        return false;
    *strrchr(real, '/') = '\0';
    snprintf(path, sizeof path, "%s/%s", real, relative);
    return realpath(path, found) && access(found, X_OK) == 0;
}

static bool find_advmpi(char *found)
{
    Dl_info self;

    if (configured_advmpi)
        return realpath(configured_advmpi, found) && access(found, X_OK) == 0;
    return dladdr(values, &self) && find_beside(self.dli_fname, PKGLIB_TO_BIN "/advmpi", found);
}

/* advmpi is the judge of its own options, and says what is wrong. It gets no environment, lest it
 * take itself for a task of the step that we may be in. */
static bool is_refused(const char *collect, const char *ranks)
{
    char advmpi[PATH_MAX];
    const char *argv[] = {advmpi, "--collect", collect, "--ranks", ranks, "--help", NULL};
    posix_spawn_file_actions_t actions;
    int status = 0;
    pid_t pid;

    if (!find_advmpi(advmpi))
        return false;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    if (posix_spawn(&pid, advmpi, &actions, NULL, (char *const *)argv, (char *[]){NULL}) == 0) {
        while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
            continue;
    }
    posix_spawn_file_actions_destroy(&actions);
    return WIFEXITED(status) && WEXITSTATUS(status) == 2;
}

static int take_option(int option, const char *value, int remote)
{
    free(values[option]);
    values[option] = strdup(value ? value : "");
    if (remote || !values[option])
        return 0;
    if (!values[option][0]) {
        slurm_error("advmpi: an --advmpi option has an empty value");
        return -1;
    }
    if (option == COLLECT && is_wanted())
        return is_refused(value, "all") ? -1 : 0;
    return option == RANKS && is_refused("survey", value) ? -1 : 0;
}

int slurm_spank_init(spank_t spank, int count, char **arguments)
{
    static struct spank_option options[] = {
        {"advmpi", "TYPE", "profile each srun step with advmpi --collect TYPE (survey), or none", 1,
         COLLECT, take_option},
        {"advmpi-ranks", "LIST", "the ranks that --advmpi profiles (all)", 1, RANKS, take_option},
        {"advmpi-project-dir", "DIR", "where --advmpi leaves advmpi.h5 (the working directory)", 1,
         PROJECT_DIR, take_option},
    };
    static const char key[] = "advmpi=";

    for (int i = 0; i < count; i++) {
        if (strncmp(arguments[i], key, sizeof key - 1) == 0)
            configured_advmpi = arguments[i] + sizeof key - 1;
        else
            slurm_error("advmpi: plugstack.conf may give advmpi=PATH, but not '%s'", arguments[i]);
    }
    for (int i = 0; i < OPTIONS; i++)
        spank_option_register(spank, &options[i]);
    return ESPANK_SUCCESS;
}

int slurm_spank_init_post_opt(spank_t spank, int count, char **arguments)
{
    (void)count, (void)arguments;
    /* In sbatch they may be meant for the steps that give --advmpi themselves. */
    if (!spank_remote(spank) && spank_context() == S_CTX_LOCAL && !values[COLLECT] &&
        (values[RANKS] || values[PROJECT_DIR]))
        slurm_info("advmpi: this step is not profiled, since it has no --advmpi=TYPE");
    return ESPANK_SUCCESS;
}

#if HAVE_DECL_SPANK_PREPEND_TASK_ARGV

static bool divert(spank_t spank, const char *program)
{
    return spank_prepend_task_argv(spank, 1, (const char *[]){program, NULL}) == ESPANK_SUCCESS;
}

static const char *obstacle(int argc, char **argv)
{
    (void)argc, (void)argv;
    return NULL;
}

#else

/* The task shares the step's argument vector, which cannot grow. */
static bool divert(spank_t spank, const char *program)
{
    char **argv;
    char *copy;
    int argc;

    if (spank_get_item(spank, S_JOB_ARGV, &argc, &argv) != ESPANK_SUCCESS ||
        spank_setenv(spank, ADV_SPANK_PROGRAM, argv[0], 1) != ESPANK_SUCCESS ||
        !(copy = strdup(program)))
        return false;
    argv[0] = copy;
    return true;
}

static bool file_holds(const char *path, const char *text)
{
    struct stat status;
    FILE *file;

    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) ||
        (size_t)status.st_size != strlen(text) || !(file = fopen(path, "re")))
        return false;
    while (*text && getc(file) == (unsigned char)*text)
        text++;
    fclose(file);
    return !*text;
}

/* SPANK does not tell of --multi-prog, but the command is then the file's name and its text. */
static const char *obstacle(int argc, char **argv)
{
    return argc > 1 && argv[1][0] && file_holds(argv[0], argv[1])
               ? "--multi-prog before Slurm 23.11; put advmpi on the lines of the file"
               : NULL;
}

#endif

/* What keeps this step from being profiled, or NULL. */
static const char *step_obstacle(spank_t spank)
{
    char **argv;
    int argc;

    if (spank_get_item(spank, S_JOB_ARGV, &argc, &argv) != ESPANK_SUCCESS || argc < 1 ||
        !argv[0][0])
        return "a step without a command";
    /* Slurm adds the file's name later, to whatever argv[0] is by then. */
    if (argv[0][strlen(argv[0]) - 1] == '/')
        return "--bcast into a directory; give --bcast a file name";
    return obstacle(argc, argv);
}

int slurm_spank_local_user_init(spank_t spank, int count, char **arguments)
{
    const char *reason = is_wanted() ? step_obstacle(spank) : NULL;

    (void)count, (void)arguments;
    if (reason)
        slurm_error("advmpi: this step is not profiled: --advmpi does not apply to %s", reason);
    return ESPANK_SUCCESS;
}

static bool hand_over(spank_t spank, const char *advmpi)
{
    static const char *const names[] = {ADV_SPANK_COLLECT, ADV_SPANK_RANKS, ADV_SPANK_PROJECT_DIR};
    bool done = spank_setenv(spank, ADV_SPANK_ADVMPI, advmpi, 1) == ESPANK_SUCCESS;

    for (int i = 0; i < OPTIONS; i++)
        done &= spank_setenv(spank, names[i], values[i] ? values[i] : "", 1) == ESPANK_SUCCESS;
    return done;
}

/* Called in each task's own process, which has given up root. A failure here would fail the task.
 */
int slurm_spank_task_init(spank_t spank, int count, char **arguments)
{
    char advmpi[PATH_MAX];
    char program[PATH_MAX];
    const char *failure = NULL;
    uint32_t step;
    int local_rank = 0;

    (void)count, (void)arguments;
    if (!is_wanted() || spank_get_item(spank, S_JOB_STEPID, &step) != ESPANK_SUCCESS ||
        step > ADV_MAX_NORMAL_STEP || step_obstacle(spank))
        return ESPANK_SUCCESS;
    if (!find_advmpi(advmpi) ||
        !find_beside(advmpi, BIN_TO_PKGLIBEXEC "/" ADV_SPANK_TASK_PROGRAM, program))
        failure = "the plugin finds no advmpi on this node; give advmpi=PATH in plugstack.conf";
    else if (!hand_over(spank, advmpi) || !divert(spank, program))
        failure = "Slurm did not let the plugin change the task's command";
    spank_get_item(spank, S_TASK_ID, &local_rank);
    if (failure && local_rank == 0)
        dprintf(STDERR_FILENO, "advmpi: %s; running without profiling\n", failure);
    return ESPANK_SUCCESS;
}
