/* The tables that the HTML page holds for each run. */
#ifndef ADV_REPORT_HTML_TABLES_H
#define ADV_REPORT_HTML_TABLES_H

#include "report/html.h"

/* The run whose tables are being written. */
struct adv_page_run {
    const struct adv_page *page;
    const struct adv_results *results;
    const struct adv_run_result *run;
};

struct adv_page_rows {
    struct adv_table table; /* left without a schema, the page goes without it */
    const char *note;       /* a sentence on what was left out or merged, or NULL */
};

/* Makes a table that is capped, aggregated or not a report's. out is zeroed; the caller frees it.
 */
typedef int adv_page_builder(const struct adv_page_run *run, struct adv_page_rows *out,
                             struct adv_error *err);

/* Writes the JSON object of the run's tables, by name. After a failure it is unfinished. */
int adv_page_tables_write(FILE *out, const struct adv_page_run *run, struct adv_error *err);

#endif
