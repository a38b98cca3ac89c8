/* Brings the profiles of ranks together in one run. Definitions are unified, and the bulk tables go
 * straight to the store, so that memory holds one rank's at a time. */
#ifndef ADV_MERGE_GATHER_H
#define ADV_MERGE_GATHER_H

#include "store/store.h"

struct adv_gather;

/* Fills run->profile, and the bulk tables of run->id in into. If run was loaded from a store, pass
 * that and its ID there as from and from_id: its ranks stay, unless they are added again. */
struct adv_gather *adv_gather_new(struct adv_run *run, struct adv_store *into,
                                  struct adv_store *from, int64_t from_id, struct adv_error *err);

/* Takes in the definitions that the following ranks refer to, and what is known of their code.
 * profile is checked. */
void adv_gather_define(struct adv_gather *gather, const struct adv_profile *profile);

/* Takes the figures of the one rank in rank, which is used up. Ranks come in ascending order. */
int adv_gather_add(struct adv_gather *gather, struct adv_profile *rank, struct adv_error *err);

int adv_gather_finish(struct adv_gather *gather, struct adv_error *err);
void adv_gather_free(struct adv_gather *gather);

#endif
