/* Useful time, and the POP efficiencies that follow from it. */
#ifndef ADV_ANALYSIS_EFFICIENCY_H
#define ADV_ANALYSIS_EFFICIENCY_H

#include "analysis/builders.h"

struct adv_efficiency {
    double load_balance;
    double communication;
    double parallel;
};

/* Sets useful_s, span_s and spin_s in the ranks report, whose other columns are filled in. */
int adv_efficiency_fill_ranks(const struct adv_inputs *in, struct adv_table *ranks,
                              struct adv_error *err);

/* Of the program that has most ranks. ranks is the ranks report. */
struct adv_efficiency adv_efficiency_of(const struct adv_inputs *in, const struct adv_table *ranks);

/* Why the efficiencies are null or cover only some ranks, or NULL. */
const char *adv_efficiency_note(const struct adv_inputs *in);

#endif
