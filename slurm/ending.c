#include "slurm/ending.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/process.h"
#include "slurm/helper.h"
#include "slurm/task.h"

/* For each of the three stages: all nodes start, failed tasks leave, the rest obey SIGTERM. */
#define PATIENCE_NS (2 * ADV_SECOND)
#define FIRST_PAUSE_NS (50 * ADV_MS)

struct census {
    bool all_nodes_busy;
    bool others_gone;
};

static bool is_ours(const char *node, uint32_t pid)
{
    const char *own_node = getenv("SLURMD_NODENAME");
    struct adv_process_stat stat = {.parent = getpid()};

    if (!node || !own_node || strcmp(node, own_node) != 0)
        return false;
    while (stat.parent > 1 && (uint32_t)stat.parent != pid) {
        if (adv_process_stat(stat.parent, &stat) < 0)
            return false;
    }
    return (uint32_t)stat.parent == pid;
}

static void count_component(job_step_info_t *component, struct census *census)
{
    job_step_pids_response_msg_t *response = NULL;
    int rc = slurm_job_step_get_pids(&component->step_id, component->nodes, &response);
    const job_step_pids_t *node;

    census->all_nodes_busy &= rc == SLURM_SUCCESS;
    /* That is how a node answers where the step has ended, or has not begun. */
    census->others_gone &= rc == SLURM_SUCCESS || rc == ESLURM_INVALID_JOB_ID;
    while (response && response->pid_list && (node = slurm_list_pop(response->pid_list))) {
        census->all_nodes_busy &= node->pid_cnt > 0;
        for (uint32_t i = 0; i < node->pid_cnt; i++)
            census->others_gone &= is_ours(node->node_name, node->pid[i]);
    }
}

static struct census take_census(const struct adv_step *step)
{
    struct census census = {true, true};

    for (size_t i = 0; i < step->count; i++)
        count_component(step->components[i], &census);
    return census;
}

/* Without this, a node that is late would pass for one that has finished. */
static bool await_all_nodes(const struct adv_step *step)
{
    int64_t end_ns = adv_clock_ns() + PATIENCE_NS;

    for (int64_t pause_ns = FIRST_PAUSE_NS; !take_census(step).all_nodes_busy; pause_ns *= 2) {
        if (adv_clock_ns() + pause_ns > end_ns)
            return false;
        adv_clock_sleep(pause_ns);
    }
    return true;
}

static bool clear_with(const struct adv_step *step, int number)
{
    int64_t end_ns = adv_clock_ns() + PATIENCE_NS;

    for (int64_t pause_ns = FIRST_PAUSE_NS; adv_clock_ns() + pause_ns < end_ns; pause_ns *= 2) {
        /* A task that was still starting has missed the last dismissal. */
        if (pause_ns == FIRST_PAUSE_NS || number == ADV_HELPER_DISMISSAL)
            adv_controller_signal(step, number);
        adv_clock_sleep(pause_ns);
        if (take_census(step).others_gone)
            return true;
    }
    return false;
}

int adv_ending_run(const struct adv_step *step)
{
    /* SIGTERM would end a script around our caller, and Slurm would then end us half way. */
    bool survives_term = adv_task_number("SLURM_TASK_PID") == getppid();

    if (step->count == 0)
        return -1;
    if (await_all_nodes(step) &&
        (clear_with(step, ADV_HELPER_DISMISSAL) || (survives_term && clear_with(step, SIGTERM))))
        return 0;
    return adv_controller_signal(step, SIGKILL);
}
