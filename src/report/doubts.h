/* Reasons to distrust a run's figures, beyond those in its notes. */
#ifndef ADV_REPORT_DOUBTS_H
#define ADV_REPORT_DOUBTS_H

#include "base/buffer.h"
#include "profile/results.h"

/* Adds one sentence to the text in out, if there are any. queued_fraction is the share of the
 * time in which ranks were ready to run but had no CPU, or NaN. */
void adv_doubts_append(struct adv_buffer *out, const struct adv_run_result *run,
                       const struct adv_table *survey, double queued_fraction);

#endif
