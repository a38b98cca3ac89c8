/* The summary's two tables: the hottest loops and functions, and the longest MPI call sites. */
#ifndef ADV_REPORT_SCREEN_TABLES_H
#define ADV_REPORT_SCREEN_TABLES_H

#include "base/buffer.h"
#include "profile/results.h"

/* Each table comes after a blank line, which counts towards max_lines. */
void adv_screen_tables_append(struct adv_buffer *out, const struct adv_run_result *run,
                              const struct adv_table *survey, const struct adv_table *sites,
                              size_t max_lines);

#endif
