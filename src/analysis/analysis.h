/* From a run's measurements to the tables that reports show. No I/O. */
#ifndef ADV_ANALYSIS_ANALYSIS_H
#define ADV_ANALYSIS_ANALYSIS_H

#include "profile/report_names.h"
#include "profile/run.h"

/* The results of one run. Each table is worked out when first asked for, and then kept. */
struct adv_analysis;

/* run must outlive the analysis. */
struct adv_analysis *adv_analysis_new(const struct adv_run *run);
void adv_analysis_free(struct adv_analysis *analysis);

/* Owned by analysis. For ADV_REPORT_RUNS, the one row of this run. */
const struct adv_table *adv_analysis_table(struct adv_analysis *analysis, enum adv_report report,
                                           struct adv_error *err);

/* Should the merge store this table, so that reading it takes no time at any rank count? */
bool adv_analysis_is_stored(enum adv_report report);

#endif
