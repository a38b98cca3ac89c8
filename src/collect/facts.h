/* What is recorded about the rank as a whole: its command, job, place and ending. */
#ifndef ADV_COLLECT_FACTS_H
#define ADV_COLLECT_FACTS_H

#include <sys/resource.h>

#include "collect/collect.h"
#include "collect/recorder.h"

void adv_facts_at_start(struct adv_recorder *recorder, const struct adv_collect_config *config);

/* pid is the process that is the rank. MPI may bind it long after its start. */
void adv_facts_while_running(struct adv_rank_row *rank, int32_t pid);

void adv_facts_at_end(struct adv_rank_row *rank, int wait_status, const struct rusage *usage);

#endif
