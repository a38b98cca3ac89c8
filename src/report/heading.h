/* What text reports say about their run. Lines are at most ADV_SCREEN_COLUMNS wide. */
#ifndef ADV_REPORT_HEADING_H
#define ADV_REPORT_HEADING_H

#include "base/buffer.h"
#include "profile/results.h"

#define ADV_SCREEN_COLUMNS 80

/* Appends the command, job, ranks, time and status after title, and how the run ended if that was
 * not well: at most five lines. */
void adv_heading_append(struct adv_buffer *out, const char *title,
                        const struct adv_run_result *run);

/* Appends the run's notes, or as many as fit in max_lines (2 or more) and a pointer to the rest. */
void adv_heading_notes(struct adv_buffer *out, const struct adv_run_result *run, size_t max_lines);

/* "4121.0", "4100_7.0" in an array, or NULL outside Slurm. */
const char *adv_heading_job(const struct adv_run_result *run);

#endif
