/* Result tables as text, CSV, JSON and folded stacks. */
#ifndef ADV_REPORT_REPORT_H
#define ADV_REPORT_REPORT_H

#include <stdio.h>

#include "base/error.h"
#include "base/map.h"
#include "profile/formats.h"
#include "profile/results.h"

/* Where a report gets the results of its run. */
struct adv_results {
    /* Owned by the source. For ADV_REPORT_RUNS, the one row of the run. */
    const struct adv_table *(*table)(void *source, enum adv_report report, struct adv_error *err);
    /* Owned by the source too. Needed by the HTML page alone, for its charts. */
    struct adv_analysis *(*analysis)(void *source, struct adv_error *err);
    void *source;
    const struct adv_table *all_runs;      /* needed by the runs report alone */
    const char *project_file;              /* for hints, as the user would type it */
    const struct adv_run_result *baseline; /* the run that it is compared with, or NULL */
    bool just_saved;                       /* the summary of a collection that has just ended */
};

struct adv_report_request {
    enum adv_report report;
    enum adv_format format;
    char csv_delimiter;
    int64_t limit;           /* negative: the top rows as text, all rows otherwise */
    const char *sort_column; /* NULL: the report's own order */
    bool sort_descending;
    const char *const *filters; /* COLUMN=VALUE */
    size_t filter_count;
    const struct adv_map *ids; /* or NULL; its keys are the places of the survey to keep */
    bool show_all_columns;
    bool show_functions;
};

/* Fails for wrong usage that shows without any data, such as an unknown column. */
int adv_report_check(const struct adv_report_request *request, struct adv_error *err);

/* Writes nothing if the results cannot be had. The caller checks out for write errors. */
int adv_report_write(FILE *out, const struct adv_report_request *request,
                     const struct adv_results *results, struct adv_error *err);

#endif
