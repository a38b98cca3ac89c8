/* The Slurm job that this process runs in. */
#ifndef ADV_SLURM_JOB_H
#define ADV_SLURM_JOB_H

#include "slurm/helper.h"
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

/* Asks the controller about the job, and returns at once. Close query when done with it. */
void adv_job_ask(struct adv_helper *query, const struct adv_job *job);

/* True, once, if the answer comes by deadline_ns. It then fills in what job lacks. */
bool adv_job_await(struct adv_helper *query, int64_t deadline_ns, struct adv_job *job);

enum adv_fate { ADV_FATE_UNKNOWN, ADV_FATE_RUNNING, ADV_FATE_OVER };

/* Have all processes of the job's step ended, or of the job if step_id is -1? It takes at most two
 * seconds, and reads cluster, job_id, step_id and restart. Unknown without libslurm, without an
 * answer, and on a cluster of another name.
 *
 * If it is over, *state is the job's: COMPLETED, FAILED, CANCELLED, TIMEOUT, NODE_FAIL,
 * OUT_OF_MEMORY, PREEMPTED, DEADLINE, BOOT_FAIL or REQUEUED. A step may have ended earlier, for
 * another reason. It is NULL while the job outlives the step, and once Slurm has forgotten it. */
enum adv_fate adv_job_fate(const struct adv_job *job, const char **state);

/* Ends the other tasks of the task's step, as srun --kill-on-bad-exit would. Without that, a task
 * that exits before MPI_Init leaves them waiting for ever. Other launchers see to it themselves.
 * The caller has blocked SIGTERM and ADV_HELPER_DISMISSAL, and is killed with the rest if those two
 * are not enough, or without libslurm. */
void adv_job_end_step(const struct adv_task *task);

#endif
