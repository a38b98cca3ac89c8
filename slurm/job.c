#include "slurm/job.h"

#include <inttypes.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/intern.h"
#include "base/memory.h"

bool adv_job_from_environment(const struct adv_task *task, struct adv_job *job)
{
    bool step = task->launcher == ADV_LAUNCHER_SRUN;
    int64_t restart = adv_task_number("SLURM_RESTART_COUNT");

    *job = (struct adv_job){
        .cluster = adv_intern(getenv("SLURM_CLUSTER_NAME")),
        .job_id = adv_task_number("SLURM_JOB_ID"),
        .step_id = step ? adv_task_number("SLURM_STEP_ID") : -1,
        .array_job_id = adv_task_number("SLURM_ARRAY_JOB_ID"),
        .array_task_id = adv_task_number("SLURM_ARRAY_TASK_ID"),
        .restart = restart < 0 ? 0 : restart,
        .name = adv_intern(getenv("SLURM_JOB_NAME")),
        .partition = adv_intern(getenv("SLURM_JOB_PARTITION")),
        .nodes = adv_intern(getenv("SLURM_JOB_NODELIST")),
        .time_limit_s = -1,
    };
    return job->job_id >= 0;
}

void adv_job_end_step(const struct adv_task *task)
{
    struct adv_job job;
    char *step;
    pid_t pid;

    /* Under srun --pty the step is the user's shell. */
    if (task->launcher != ADV_LAUNCHER_SRUN || adv_task_is_alone(task) ||
        getenv("SLURM_PTY_PORT") || !adv_job_from_environment(task, &job))
        return;
    step = adv_format("%" PRId64 ".%" PRId64, job.job_id, job.step_id);
    if (posix_spawnp(&pid, "scancel", NULL, NULL,
                     (char *[]){"scancel", "--quiet", "--signal=KILL", step, NULL}, environ) == 0)
        waitpid(pid, NULL, 0);
    free(step);
}
