/* Which columns a text table has, and how their cells read. */
#ifndef ADV_REPORT_VIEWS_H
#define ADV_REPORT_VIEWS_H

#include "profile/results.h"
#include "report/selection.h"

struct adv_view_column {
    const char *header;
    bool right;
    /* The rest is for adv_view_cell. */
    const struct adv_column *column; /* NULL for one that is made of several */
    int index;
    int decimals;
    size_t room;
    const char *(*compose)(const void *row);
};

/* Sets *count. The caller frees the result. run may be NULL. */
struct adv_view_column *adv_view_columns(const struct adv_selection *rows,
                                         const struct adv_report_request *request,
                                         const struct adv_run_result *run, size_t *count);

/* Interned. */
const char *adv_view_cell(const struct adv_view_column *column, const union adv_cell *row);

#endif
