#include "slurm/job.h"

#include <inttypes.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/intern.h"
#include "base/memory.h"

#define FATE_PATIENCE_NS (2 * ADV_SECOND)
#define END_PATIENCE_NS (15 * ADV_SECOND)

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

static const char *word(int64_t number)
{
    return adv_intern_format("%" PRId64, number);
}

void adv_job_ask(struct adv_helper *query, const struct adv_job *job)
{
    adv_helper_ask(query, (const char *[]){"describe", word(job->job_id), NULL});
}

static void fill_number(int64_t *number, const char *field)
{
    if (*number < 0 && field)
        *number = strtoll(field, NULL, 10);
}

static void fill_text(const char **text, const char *field)
{
    if (!*text)
        *text = field;
}

bool adv_job_await(struct adv_helper *query, int64_t deadline_ns, struct adv_job *job)
{
    const char *fields[ADV_HELPER_FIELDS];

    if (!adv_helper_await(query, deadline_ns, fields, ADV_LENGTH(fields)))
        return false;
    fill_number(&job->time_limit_s, fields[ADV_HELPER_TIME_LIMIT_S]);
    fill_number(&job->array_job_id, fields[ADV_HELPER_ARRAY_JOB]);
    fill_number(&job->array_task_id, fields[ADV_HELPER_ARRAY_TASK]);
    fill_text(&job->name, fields[ADV_HELPER_NAME]);
    fill_text(&job->partition, fields[ADV_HELPER_PARTITION]);
    fill_text(&job->nodes, fields[ADV_HELPER_NODES]);
    return true;
}

static bool consult(const char *const *words, int64_t patience_ns, const char **fields,
                    size_t count)
{
    struct adv_helper helper;
    bool answered;

    adv_helper_ask(&helper, words);
    answered = adv_helper_await(&helper, adv_clock_ns() + patience_ns, fields, count);
    adv_helper_close(&helper);
    return answered;
}

enum adv_fate adv_job_fate(const struct adv_job *job, const char **state)
{
    const char *words[] = {
        "fate", word(job->job_id), word(job->step_id), word(job->restart), job->cluster, NULL};
    const char *fields[2];

    *state = NULL;
    if (!job->cluster || job->job_id <= 0 || job->job_id > UINT32_MAX || job->restart < 0 ||
        !consult(words, FATE_PATIENCE_NS, fields, ADV_LENGTH(fields)) || !fields[0])
        return ADV_FATE_UNKNOWN;
    *state = fields[1];
    return strcmp(fields[0], "over") == 0 ? ADV_FATE_OVER : ADV_FATE_RUNNING;
}

static void kill_with_scancel(const struct adv_job *job)
{
    /* One task of an array has the array's own number, by which scancel means all of them. */
    const char *name =
        job->array_job_id >= 0 && job->array_task_id >= 0
            ? adv_intern_format("%s_%s", word(job->array_job_id), word(job->array_task_id))
            : word(job->job_id);
    char *step = adv_format("%s.%s", name, word(job->step_id));
    pid_t pid;

    if (posix_spawnp(&pid, "scancel", NULL, NULL,
                     (char *[]){"scancel", "--quiet", "--signal=KILL", step, NULL}, environ) == 0)
        waitpid(pid, NULL, 0);
    free(step);
}

void adv_job_end_step(const struct adv_task *task)
{
    struct adv_job job;

    /* Under srun --pty the step is the user's shell. */
    if (task->launcher != ADV_LAUNCHER_SRUN || adv_task_is_alone(task) ||
        getenv("SLURM_PTY_PORT") || !adv_job_from_environment(task, &job))
        return;
    if (!consult((const char *[]){"end", word(job.job_id), word(job.step_id), NULL},
                 END_PATIENCE_NS, NULL, 0))
        kill_with_scancel(&job);
}
