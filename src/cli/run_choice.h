/* Which run a report is about: --run ID, job:JOB, job:JOB.STEP or job:ARRAY_TASK. */
#ifndef ADV_CLI_RUN_CHOICE_H
#define ADV_CLI_RUN_CHOICE_H

#include "base/error.h"
#include "profile/results.h"

/* What is -1 matches anything. */
struct adv_run_choice {
    const char *text; /* NULL without --run */
    int64_t id;
    int64_t job;
    int64_t array_task;
    int64_t step;
};

int adv_run_choice_parse(struct adv_run_choice *choice, const char *text, struct adv_error *err);

/* Without --run, inside a Slurm job that has some of runs, the choice becomes that job. */
void adv_run_choice_narrow(struct adv_run_choice *choice, const struct adv_table *runs);

bool adv_run_choice_matches(const struct adv_run_choice *choice, const struct adv_run_result *run);

/* The newest of runs that matches the narrowed choice. */
const struct adv_run_result *adv_run_choice_find(const struct adv_run_choice *choice,
                                                 const struct adv_table *runs,
                                                 struct adv_error *err);

#endif
