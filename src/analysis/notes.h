/* A run's notes: what its ranks and the merge recorded, and what the figures themselves show. */
#ifndef ADV_ANALYSIS_NOTES_H
#define ADV_ANALYSIS_NOTES_H

#include "analysis/builders.h"

/* One to a line, interned, and short enough to store. run has all its other columns. */
const char *adv_notes_text(const struct adv_inputs *in, const struct adv_run_result *run);

#endif
