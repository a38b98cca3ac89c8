/* Puts the text of source files into the source report, which is stored without it. */
#ifndef ADV_MERGE_QUOTE_H
#define ADV_MERGE_QUOTE_H

#include "profile/run.h"

/* Fills out, an empty table, from lines; both are of the source report. A line that cannot be
 * quoted is kept only if it has time, and then says why. */
void adv_quote_lines(const struct adv_run *run, const struct adv_table *lines,
                     struct adv_table *out);

#endif
