/* The Slurm job that this process runs in. */
#ifndef ADV_SLURM_JOB_H
#define ADV_SLURM_JOB_H

#include "slurm/task.h"

/* What is unknown is -1 or NULL. Texts are interned. */
struct adv_job {
    const char *cluster;
    int64_t job_id;
    int64_t step_id;
    int64_t array_job_id;
    int64_t array_task_id;
    int64_t restart;
    const char *name;
    const char *partition;
    const char *nodes;
    int64_t time_limit_s;
};

/* False outside a job. */
bool adv_job_from_environment(const struct adv_task *task, struct adv_job *job);

/* Asks Slurm to kill the task's step, as srun --kill-on-bad-exit would. Without that, a task that
 * exits before MPI_Init leaves the others waiting for ever. Other launchers see to it themselves.
 */
void adv_job_end_step(const struct adv_task *task);

#endif
