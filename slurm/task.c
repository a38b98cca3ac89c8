#include "slurm/task.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/intern.h"
#include "base/process.h"

int64_t adv_task_number(const char *variable)
{
    const char *text = getenv(variable);
    char *end;
    int64_t number;

    if (!text || *text < '0' || *text > '9')
        return -1;
    errno = 0;
    number = strtoll(text, &end, 10);
    return *end || errno ? -1 : number;
}

static uint64_t hash_variable(uint64_t hash, const char *variable)
{
    return adv_hash_text(hash, getenv(variable));
}

/* Hydra, MPICH's mpiexec, names its launch only on the command line of each node's proxy. */
static uint64_t hash_hydra_port(uint64_t hash)
{
    static const char option[] = "--control-port";
    struct adv_process_stat stat = {.parent = getppid()};
    struct adv_buffer line = {0};
    const char *found = NULL;

    while (!found && stat.parent > 1) {
        if (adv_file_read(adv_intern_format("/proc/%d/cmdline", stat.parent), 1 << 20, &line) == 0)
            found = memmem(line.bytes, line.size, option, sizeof option);
        if (adv_process_stat(stat.parent, &stat) < 0)
            break;
    }
    hash = adv_hash_text(hash, found ? found + sizeof option : NULL);
    adv_buffer_free(&line);
    return hash;
}

/* SLURM_STEP_TASKS_PER_NODE reads like "2(x3),1". */
static int64_t tasks_on_slurm_node(void)
{
    const char *at = getenv("SLURM_STEP_TASKS_PER_NODE");
    int64_t node = adv_task_number("SLURM_NODEID");

    while (at && node >= 0) {
        char *end;
        int64_t tasks = strtoll(at, &end, 10);
        int64_t repeats = strncmp(end, "(x", 2) == 0 ? strtoll(end + 2, &end, 10) : 1;
        if (tasks <= 0 || repeats <= 0)
            break;
        if (node < repeats)
            return tasks;
        node -= repeats;
        at = strchr(end, ',');
        at = at ? at + 1 : NULL;
    }
    return -1;
}

static void take(struct adv_task *task, enum adv_launcher launcher, const char *rank,
                 const char *size, const char *local_rank, const char *local_size)
{
    *task = (struct adv_task){
        .launcher = launcher,
        .rank = adv_task_number(rank),
        .size = size ? adv_task_number(size) : -1,
        .local_rank = local_rank ? adv_task_number(local_rank) : -1,
        .local_size = local_size ? adv_task_number(local_size) : -1,
    };
}

static bool in_slurm_step(void)
{
    int64_t step = adv_task_number("SLURM_STEP_ID");

    return step >= 0 && step <= ADV_MAX_NORMAL_STEP && getenv("SLURM_PROCID") &&
           getenv("SLURM_STEP_NUM_TASKS");
}

/* mpirun and mpiexec come first, since under them SLURM_PROCID and the step are those of their own
 * daemons. Returns what tells this launch from the others of its job. */
static uint64_t find_launcher(struct adv_task *task)
{
    uint64_t hash = hash_variable(0, "PMIX_NAMESPACE");

    if (getenv("OMPI_COMM_WORLD_RANK")) {
        take(task, ADV_LAUNCHER_OTHER, "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
             "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE");
        return hash_variable(hash, "OMPI_MCA_orte_precondition_transports");
    }
    if (getenv("MPI_LOCALNRANKS") ||
        (!in_slurm_step() && (getenv("PMI_RANK") || getenv("PMI_ID")))) {
        take(task, ADV_LAUNCHER_OTHER, getenv("PMI_RANK") ? "PMI_RANK" : "PMI_ID", "PMI_SIZE",
             "MPI_LOCALRANKID", "MPI_LOCALNRANKS");
        return hash_hydra_port(hash_variable(hash, "PMI_JOBID"));
    }
    if (in_slurm_step()) {
        take(task, ADV_LAUNCHER_SRUN, "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID",
             NULL);
        task->local_size = tasks_on_slurm_node();
        /* Not srun's port: the components of a heterogeneous step have one each, and inside an
         * ordinary allocation nothing tells that the step is heterogeneous. */
        return hash;
    }
    take(task, ADV_LAUNCHER_OTHER, "PMIX_RANK", NULL, NULL, NULL);
    return hash;
}

static const char *host_name(void)
{
    char name[HOST_NAME_MAX + 1] = "";

    if (gethostname(name, sizeof name - 1) < 0 || !name[0])
        return adv_intern("localhost");
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '_';
    return adv_intern(name);
}

void adv_task_identify(struct adv_task *task)
{
    uint64_t hash = find_launcher(task);
    int64_t job = adv_task_number("SLURM_JOB_ID");

    if (task->rank < 0 || task->rank >= INT_MAX - 1 || task->size >= INT_MAX ||
        (task->size >= 0 && task->rank >= task->size))
        *task = (struct adv_task){.launcher = ADV_LAUNCHER_NONE, .size = 1, .local_size = 1};
    hash = hash_variable(hash_variable(hash, "SLURM_CLUSTER_NAME"), "SLURM_RESTART_COUNT");
    hash = (adv_task_is_alone(task) ? adv_hash_random() : hash) >> 16;
    if (task->launcher == ADV_LAUNCHER_SRUN && job >= 0)
        task->launch = adv_intern_format("%" PRId64 ".%" PRId64 "-%012" PRIx64, job,
                                         adv_task_number("SLURM_STEP_ID"), hash);
    else if (job >= 0)
        task->launch = adv_intern_format("%" PRId64 "-%012" PRIx64, job, hash);
    else
        task->launch = adv_intern_format("%012" PRIx64, hash);
    task->host = host_name();
}
