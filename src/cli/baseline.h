/* --baseline: the run that a report compares its own with. */
#ifndef ADV_CLI_BASELINE_H
#define ADV_CLI_BASELINE_H

#include "cli/run_choice.h"
#include "merge/project.h"

struct adv_baseline {
    const char *path; /* NULL for the report's own project */
    struct adv_run_choice choice;
    /* Set by adv_baseline_find. */
    struct adv_project *other_project; /* or NULL */
    struct adv_store *store;
    const struct adv_run_result *run;
};

/* text is PATH, PATH:RUN, :RUN or RUN; NULL asks for the previous run. */
int adv_baseline_parse(struct adv_baseline *baseline, const char *text, struct adv_error *err);

/* Without a RUN: another project's newest run, or in project the last one before run that has the
 * same program and analysis. Another project is left as it is. */
int adv_baseline_find(struct adv_baseline *baseline, const struct adv_project *project,
                      const struct adv_run_result *run, struct adv_error *err);

/* Also takes a zeroed struct. */
void adv_baseline_close(struct adv_baseline *baseline);

#endif
