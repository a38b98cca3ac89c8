#include "cli/run_choice.h"

#include <stdlib.h>
#include <string.h>

#include "slurm/task.h"

/* Takes prefix and the number after it, if *at starts with both. */
static int64_t take_number(const char **at, const char *prefix)
{
    size_t size = strlen(prefix);
    char *end;
    int64_t number;

    if (strncmp(*at, prefix, size) != 0 || (*at)[size] < '0' || (*at)[size] > '9')
        return -1;
    number = strtoll(*at + size, &end, 10);
    *at = end;
    return number;
}

int adv_run_choice_parse(struct adv_run_choice *choice, const char *text, struct adv_error *err)
{
    const char *at = text;

    *choice = (struct adv_run_choice){text, -1, -1, -1, -1};
    if (!text)
        return 0;
    choice->id = take_number(&at, "");
    if (choice->id < 0 && (choice->job = take_number(&at, "job:")) >= 0) {
        choice->array_task = take_number(&at, "_");
        choice->step = take_number(&at, ".");
    }
    if (*at || at == text)
        return adv_error_set(
            err, "--run takes an ID, job:JOB, job:JOB.STEP or job:ARRAY_TASK, not '%s'", text);
    return 0;
}

static bool fits(int64_t wanted, int64_t value)
{
    return wanted < 0 || wanted == value;
}

bool adv_run_choice_matches(const struct adv_run_choice *choice, const struct adv_run_result *run)
{
    return fits(choice->id, run->id) && fits(choice->step, run->step_id) &&
           fits(choice->array_task, run->array_task_id) &&
           fits(choice->job, choice->array_task < 0 ? run->job_id : run->array_job_id);
}

static const struct adv_run_result *newest(const struct adv_run_choice *choice,
                                           const struct adv_table *runs)
{
    const struct adv_run_result *found = NULL;

    for (size_t i = 0; i < runs->count; i++) {
        const struct adv_run_result *run = adv_table_row(runs, i);
        if (adv_run_choice_matches(choice, run) &&
            !(found && run->start_unix_s < found->start_unix_s))
            found = run;
    }
    return found;
}

void adv_run_choice_narrow(struct adv_run_choice *choice, const struct adv_table *runs)
{
    struct adv_run_choice own_job = {NULL, -1, adv_task_number("SLURM_JOB_ID"), -1, -1};

    if (!choice->text && newest(&own_job, runs))
        *choice = own_job;
}

const struct adv_run_result *adv_run_choice_find(const struct adv_run_choice *choice,
                                                 const struct adv_table *runs,
                                                 struct adv_error *err)
{
    struct adv_run_choice narrowed = *choice;
    const struct adv_run_result *found;

    adv_run_choice_narrow(&narrowed, runs);
    found = newest(&narrowed, runs);
    if (!found)
        adv_error_set(err, "the project has no run %s; advmpi --report runs lists them",
                      choice->text);
    return found;
}
