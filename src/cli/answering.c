#include "cli/answering.h"

#include <inttypes.h>

#include "base/log.h"
#include "merge/view.h"

static const struct need {
    enum adv_report evidence; /* a report that has rows if the run can answer */
    const char *lack;
    const char *options;
} needs[ADV_REPORT_COUNT] = {
    [ADV_REPORT_EVENTS] = {ADV_REPORT_COUNTERS, "counted no events",
                           "--collect survey --events cycles,instructions"},
    [ADV_REPORT_COUNTERS] = {ADV_REPORT_COUNTERS, "counted no events",
                             "--collect survey --events cycles,instructions"},
};

/* A run that cannot be read might, and the report will say what is wrong with it. */
static bool can_answer(const struct adv_project *project, int64_t id, const struct need *need)
{
    struct adv_view *view = adv_view_new(adv_project_store(project, id), id);
    const struct adv_table *table = adv_view_table(view, need->evidence, NULL);
    bool can = !table || table->count > 0;

    adv_view_free(view);
    return can;
}

const struct adv_run_result *adv_answering_run(const struct adv_project *project,
                                               const struct adv_run_choice *choice,
                                               enum adv_report report, struct adv_error *err)
{
    const struct adv_table *runs = adv_project_runs(project);
    const struct adv_run_result *newest = adv_run_choice_find(choice, runs, err);
    const struct adv_run_result *found = NULL;
    const struct need *need = &needs[report];
    struct adv_run_choice narrowed = *choice;

    if (!newest || !need->lack)
        return newest;
    adv_run_choice_narrow(&narrowed, runs);
    for (size_t i = runs->count; i-- > 0;) {
        const struct adv_run_result *run = adv_table_row(runs, i);

        if (adv_run_choice_matches(&narrowed, run) &&
            (!found || run->start_unix_s > found->start_unix_s) &&
            can_answer(project, run->id, need))
            found = run;
    }
    if (!found)
        adv_log_note("run %" PRId64 " %s; for the %s report, run advmpi %s -- PROGRAM", newest->id,
                     need->lack, adv_report_schema(report)->name, need->options);
    return found ? found : newest;
}
