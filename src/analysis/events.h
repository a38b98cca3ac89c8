/* What the counters and events reports share. */
#ifndef ADV_ANALYSIS_EVENTS_H
#define ADV_ANALYSIS_EVENTS_H

#include "analysis/remarks.h"
#include "profile/results.h"
#include "profile/run.h"

/* A rank's total, scaled if the event was multiplexed. Null comes with a reason. */
struct adv_counter_result adv_counter_total(const struct adv_counter_row *row);

bool adv_event_is_cycles(const char *name);
bool adv_event_is_instructions(const char *name);

/* Rounded, and at most INT64_MAX. */
int64_t adv_event_count(double amount);

/* Adds what is missing or uncertain about the run's events. */
void adv_events_remark(const struct adv_run *run, struct adv_remarks *notes);

#endif
