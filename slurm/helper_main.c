/* advmpi-slurm: helper.h has its commands. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/memory.h"
#include "slurm/controller.h"
#include "slurm/ending.h"
#include "slurm/helper.h"

#define LIFETIME_S 30

static void put_text(const char *text)
{
    printf("%s%c", text ? text : "", '\0');
}

static void put_number(bool known, int64_t number)
{
    if (known)
        printf("%" PRId64, number);
    putchar('\0');
}

static int describe(uint32_t job_id)
{
    const job_info_t *job = adv_controller_job(job_id);
    const char *cluster = getenv("SLURM_CLUSTER_NAME");

    if (!job || (cluster && job->cluster && strcmp(cluster, job->cluster) != 0))
        return -1;
    put_number(job->time_limit < NO_VAL, (int64_t)job->time_limit * 60);
    put_number(job->array_task_id < NO_VAL, job->array_job_id);
    put_number(job->array_task_id < NO_VAL, job->array_task_id);
    put_text(job->name);
    put_text(job->partition);
    put_text(job->nodes);
    return 0;
}

static int put_fate(bool over, const char *state)
{
    put_text(over ? "over" : "running");
    put_text(state);
    return 0;
}

static int tell_fate(uint32_t job_id, int64_t step_id, int64_t restart, const char *cluster)
{
    static const char *const final_states[] = {
        [JOB_COMPLETE] = "COMPLETED",  [JOB_CANCELLED] = "CANCELLED", [JOB_FAILED] = "FAILED",
        [JOB_TIMEOUT] = "TIMEOUT",     [JOB_NODE_FAIL] = "NODE_FAIL", [JOB_PREEMPTED] = "PREEMPTED",
        [JOB_BOOT_FAIL] = "BOOT_FAIL", [JOB_DEADLINE] = "DEADLINE",   [JOB_OOM] = "OUT_OF_MEMORY",
    };
    slurm_conf_t *conf;
    const job_info_t *job;
    struct adv_step step;
    uint32_t state;

    if (slurm_load_ctl_conf(0, &conf) != SLURM_SUCCESS || !conf->cluster_name ||
        strcmp(conf->cluster_name, cluster) != 0)
        return -1;
    job = adv_controller_job(job_id);
    /* Slurm forgets a job minutes after its end, but may also be hiding it from us. */
    if (!job)
        return errno == ESLURM_INVALID_JOB_ID && !(conf->private_data & PRIVATE_DATA_JOBS)
                   ? put_fate(true, NULL)
                   : -1;
    state = job->job_state & JOB_STATE_BASE;
    /* Its processes have had SIGTERM, and may live on for KillWait. */
    if (job->job_state & JOB_COMPLETING)
        return put_fate(false, NULL);
    if (job->restart_cnt > restart || state == JOB_PENDING)
        return put_fate(true, "REQUEUED");
    if (state >= JOB_COMPLETE)
        return put_fate(true, state < ADV_LENGTH(final_states) ? final_states[state] : NULL);
    if (step_id < 0)
        return put_fate(false, NULL);
    return adv_controller_step(job, (uint32_t)step_id, &step) < 0 ? -1
                                                                  : put_fate(!step.count, NULL);
}

static int end(uint32_t job_id, uint32_t step_id)
{
    const job_info_t *job = adv_controller_job(job_id);
    struct adv_step step;

    return job && adv_controller_step(job, step_id, &step) == 0 ? adv_ending_run(&step) : -1;
}

static void limit_lifetime(void)
{
    sigset_t set;

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigemptyset(&set);
    sigaddset(&set, SIGALRM);
    signal(SIGALRM, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    alarm(LIFETIME_S);
}

static int64_t number(const char *text)
{
    return strtoll(text, NULL, 10);
}

int main(int argc, char **argv)
{
    bool describing = argc == 3 && strcmp(argv[1], "describe") == 0;
    bool ending = argc == 4 && strcmp(argv[1], "end") == 0;
    uint32_t job_id;
    int rc;

    if (!describing && !ending && (argc != 6 || strcmp(argv[1], "fate") != 0)) {
        fputs(ADV_HELPER_PROGRAM " is a part of advmpi, which starts it when needed\n", stderr);
        return 2;
    }
    limit_lifetime();
    slurm_init(NULL);
    job_id = (uint32_t)number(argv[2]);
    if (describing)
        rc = describe(job_id);
    else if (ending)
        rc = end(job_id, (uint32_t)number(argv[3]));
    else
        rc = tell_fate(job_id, number(argv[3]), number(argv[4]), argv[5]);
    if (rc == 0)
        put_text(ADV_HELPER_DONE);
    return rc < 0 || fflush(stdout) != 0;
}
