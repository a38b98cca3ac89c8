/* advmpi-task: turns a task that the SPANK plugin has diverted into a command line of advmpi. It
 * runs after the task's prologs and limits, which an exec from the plugin itself would skip. */
#include "slurm/spank_task.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/intern.h"
#include "base/log.h"
#include "base/memory.h"
#include "slurm/task.h"

static const char *take_variable(const char *name)
{
    const char *value = adv_intern(getenv(name));

    unsetenv(name);
    return value;
}

static bool is_program(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

/* Unlike execvp, Slurm also looks in the working directory. */
static const char *as_slurm_finds(const char *program)
{
    const char *at = getenv("PATH");

    if (strchr(program, '/') || !is_program(program))
        return program;
    while (at && *at) {
        int size = (int)strcspn(at, ":");
        if (size && is_program(adv_intern_format("%.*s/%s", size, at, program)))
            return program;
        at += size + (at[size] == ':');
    }
    return adv_intern_format("./%s", program);
}

static bool is_among(const char *program, const char *const *names, size_t count)
{
    const char *slash = strrchr(program, '/');
    const char *name = slash ? slash + 1 : program;

    /* Debian's names have a suffix, as in mpirun.openmpi. */
    for (size_t i = 0; i < count; i++) {
        size_t size = strlen(names[i]);
        if (strncmp(name, names[i], size) == 0 && (!name[size] || name[size] == '.'))
            return true;
    }
    return false;
}

static bool wants_wrapping(const char *program)
{
    static const char *const ours[] = {"advmpi", "advisor", "advixe-cl"};
    static const char *const launchers[] = {"srun",    "mpirun",          "mpiexec",
                                            "orterun", "prterun",         "orted",
                                            "prted",   "hydra_pmi_proxy", "hydra_bstrap_proxy"};

    if (!is_among(program, launchers, ADV_LENGTH(launchers)))
        return !is_among(program, ours, ADV_LENGTH(ours));
    if (adv_task_number("SLURM_PROCID") == 0)
        adv_log_error("--advmpi does not apply to the ranks that %s starts; put advmpi --collect "
                      "before their program",
                      program);
    return false;
}

static void exec_advmpi(const char *advmpi, const char *const *options, char **task, size_t count)
{
    static const char *const names[] = {"--collect", "--ranks", "--project-dir"};
    const char **argv = adv_alloc(ADV_LENGTH(names) + count + 3, sizeof *argv);
    size_t used = 0;

    argv[used++] = advmpi;
    for (size_t i = 0; i < ADV_LENGTH(names); i++) {
        if (options[i])
            argv[used++] = adv_intern_format("%s=%s", names[i], options[i]);
    }
    argv[used++] = "--";
    memcpy(argv + used, task, count * sizeof *argv);
    execv(advmpi, (char *const *)argv);
    adv_log_error("cannot run %s: %s; running without profiling", advmpi, strerror(errno));
    free(argv);
}

int main(int argc, char **argv)
{
    const char *advmpi = take_variable(ADV_SPANK_ADVMPI);
    const char *program = take_variable(ADV_SPANK_PROGRAM);
    const char *options[] = {take_variable(ADV_SPANK_COLLECT), take_variable(ADV_SPANK_RANKS),
                             take_variable(ADV_SPANK_PROJECT_DIR)};
    int first = program ? 0 : 1;
    char **task = argv + first;
    int failure;

    if (first >= argc) {
        adv_log_error(ADV_SPANK_TASK_PROGRAM " is started by the SPANK plugin only");
        return 2;
    }
    task[0] = (char *)as_slurm_finds(program ? program : task[0]);
    if (advmpi && wants_wrapping(task[0]))
        exec_advmpi(advmpi, options, task, (size_t)(argc - first));
    execvp(task[0], task);
    failure = errno;
    adv_log_error("cannot run %s: %s", task[0], strerror(failure));
    return failure == ENOENT ? 127 : 126;
}
