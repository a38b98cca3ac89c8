/* The advice as text: in full, and as the summary's verdict and next steps. */
#ifndef ADV_REPORT_FINDINGS_H
#define ADV_REPORT_FINDINGS_H

#include "base/buffer.h"
#include "profile/results.h"
#include "report/selection.h"

/* A paragraph for each row. */
void adv_findings_append_all(struct adv_buffer *out, const struct adv_selection *rows,
                             const struct adv_run_result *run);

void adv_findings_append_verdict(struct adv_buffer *out, const struct adv_table *advice,
                                 size_t max_lines);

/* A blank line, which counts towards max_lines, then a line for each of the first findings. */
void adv_findings_append_next(struct adv_buffer *out, const struct adv_table *advice,
                              size_t max_lines);

#endif
