/* --fail-if: conditions on the summary's metrics that decide the exit status. */
#ifndef ADV_CLI_FAIL_IF_H
#define ADV_CLI_FAIL_IF_H

#include "cli/options.h"
#include "profile/results.h"

/* A run and its summary table. */
struct adv_judged {
    const struct adv_run_result *run;
    const struct adv_table *metrics;
};

/* Both fail for wrong usage: the first for what shows without data, the second for a metric that
 * does not exist. baseline's members are NULL if there is none. */
int adv_fail_if_check_form(const struct adv_option_texts *conditions, bool has_baseline,
                           struct adv_error *err);
int adv_fail_if_check_metrics(const struct adv_option_texts *conditions, struct adv_judged subject,
                              struct adv_judged baseline, struct adv_error *err);

/* The exit status for conditions that passed both checks. Unless it is 0, err says why. */
int adv_fail_if_judge(const struct adv_option_texts *conditions, struct adv_judged subject,
                      struct adv_judged baseline, struct adv_error *err);

#endif
