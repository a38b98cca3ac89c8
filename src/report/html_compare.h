/* The page's comparisons: each run with a bounded number of others, as the diff report gives them.
 */
#ifndef ADV_REPORT_HTML_COMPARE_H
#define ADV_REPORT_HTML_COMPARE_H

#include "report/html_tables.h"

/* A row for each baseline of the run; the first is the one to show. */
adv_page_builder adv_page_baselines;

/* The largest changes since each of them. */
adv_page_builder adv_page_changes;

#endif
