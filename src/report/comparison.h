/* What a text report says first when its run has a baseline. */
#ifndef ADV_REPORT_COMPARISON_H
#define ADV_REPORT_COMPARISON_H

#include <stdio.h>

#include "profile/results.h"

/* Elapsed time before and after, and scaling if the rank counts differ. */
void adv_write_comparison(FILE *out, const struct adv_run_result *baseline,
                          const struct adv_run_result *run);

#endif
