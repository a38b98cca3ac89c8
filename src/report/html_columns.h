/* Tables and text as JSON that may stand inside an HTML script element. share/viewer/data.js reads
 * it. */
#ifndef ADV_REPORT_HTML_COLUMNS_H
#define ADV_REPORT_HTML_COLUMNS_H

#include <stdio.h>

#include "profile/table.h"

/* A string, or null for NULL. */
void adv_columns_write_text(FILE *out, const char *text);

/* {"count", "note", "columns": {NAME: COLUMN}}, with the values of the JSON reports. A column is an
 * array, {"all": VALUE} if its rows agree, or {"texts": [...], "index": [...]}. */
void adv_columns_write(FILE *out, const struct adv_table *table, const char *note);

#endif
