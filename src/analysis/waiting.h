/* Splits the time of MPI calls into transfer and waiting; share/doc/waiting.md has the method. */
#ifndef ADV_ANALYSIS_WAITING_H
#define ADV_ANALYSIS_WAITING_H

#include "profile/run.h"

/* What transfers take in one run. Builders find it in in->calls->waiting. */
struct adv_waiting;

/* Reads ADV_CALLS once. run must outlive the result. */
struct adv_waiting *adv_waiting_new(const struct adv_run *run, struct adv_error *err);
void adv_waiting_free(struct adv_waiting *waiting);

/* The part of a row of ADV_CALLS that was spent waiting for other ranks: from 0 to its time_ns. */
double adv_waiting_ns(const struct adv_waiting *waiting, const struct adv_call_row *row);

#endif
