/* A run narrowed to a stretch of time. Its samples and calls are the whole run's, each cut down to
 * the share that the time slices put in the range, so that every builder works on it unchanged. */
#ifndef ADV_ANALYSIS_RANGE_H
#define ADV_ANALYSIS_RANGE_H

#include "profile/report_names.h"
#include "profile/run.h"

struct adv_range;

/* Fails, with the reason, for a report that slices cannot answer. */
int adv_range_check(enum adv_report report, struct adv_error *err);

/* Rounds wanted to the nearest edges of slices. whole must outlive the range. */
struct adv_range *adv_range_new(const struct adv_run *whole, struct adv_time_range wanted,
                                struct adv_error *err);
void adv_range_free(struct adv_range *range);

const struct adv_run *adv_range_run(const struct adv_range *range);

/* Takes out of a table, built from that run, the figures that slices do not hold. */
void adv_range_censor(const struct adv_range *range, enum adv_report report,
                      struct adv_table *table);

#endif
