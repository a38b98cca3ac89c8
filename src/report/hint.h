/* The end of the summary: where the project is, and the command that shows more of it. */
#ifndef ADV_REPORT_HINT_H
#define ADV_REPORT_HINT_H

#include "base/buffer.h"
#include "profile/results.h"
#include "report/report.h"

/* What --project-dir must be given for the file, or NULL if its default will do. */
const char *adv_hint_project_argument(const char *file);

/* One or two lines of at most ADV_SCREEN_COLUMNS. */
void adv_hint_append(struct adv_buffer *out, const struct adv_results *results,
                     const struct adv_run_result *run);

#endif
