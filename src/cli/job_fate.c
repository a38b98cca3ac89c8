#include "cli/job_fate.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/intern.h"
#include "base/map.h"
#include "base/memory.h"
#include "slurm/job.h"

/* A project may hold a thousand running jobs, and the controller may be silent. */
#define ALLOWANCE_NS (3 * ADV_SECOND)

enum { NOT_OVER, OVER };

/* The state is the whole job's, and the words say so: a step may have ended before. */
static const struct {
    const char *state;
    struct adv_step_fate fate;
} answers[] = {
    [NOT_OVER] = {"", {false, NULL}},
    [OVER] = {"", {true, NULL}},
    {"TIMEOUT", {true, "job hit its time limit"}},
    {"DEADLINE", {true, "job hit its deadline"}},
    {"CANCELLED", {true, "job cancelled"}},
    {"OUT_OF_MEMORY", {true, "job out of memory"}},
    {"NODE_FAIL", {true, "job had a node failure"}},
    {"PREEMPTED", {true, "job preempted"}},
    {"REQUEUED", {true, "job requeued"}},
};

static int64_t ask(const struct adv_job_row *row)
{
    struct adv_job job = {.cluster = row->cluster,
                          .job_id = row->job_id,
                          .step_id = row->step_id,
                          .restart = row->restart};
    const char *state;

    if (adv_job_fate(&job, &state) != ADV_FATE_OVER)
        return NOT_OVER;
    for (size_t i = OVER + 1; state && i < ADV_LENGTH(answers); i++) {
        if (strcmp(state, answers[i].state) == 0)
            return (int64_t)i;
    }
    return OVER;
}

struct adv_step_fate adv_job_fate_from_slurm(const struct adv_job_row *job)
{
    static struct adv_map known;
    static int64_t spent_ns;
    uintptr_t step = (uintptr_t)adv_intern_format("%s %" PRId64 ".%" PRId64 " %" PRId64,
                                                  job->cluster ? job->cluster : "", job->job_id,
                                                  job->step_id, job->restart);
    int64_t answer = adv_map_get(&known, step);

    if (answer < 0) {
        int64_t start_ns = adv_clock_ns();
        answer = spent_ns < ALLOWANCE_NS ? ask(job) : NOT_OVER;
        spent_ns += adv_clock_ns() - start_ns;
        adv_map_put(&known, step, answer);
    }
    return answers[answer].fate;
}
