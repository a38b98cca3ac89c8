/* The lists of --ranks: items between commas, each N, N-M, N-M:STEP, all, last, per-node or
 * node:HOSTLIST. A rank is selected if any item selects it. The width of a range costs nothing. */
#ifndef ADV_SLURM_RANKLIST_H
#define ADV_SLURM_RANKLIST_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

struct adv_ranklist;

struct adv_rank_place {
    int64_t rank;
    int64_t world_size; /* -1 if unknown */
    bool first_on_node;
    const char *host; /* or NULL */
};

/* Errors name the item. */
struct adv_ranklist *adv_ranklist_parse(const char *text, struct adv_error *err);
void adv_ranklist_free(struct adv_ranklist *list);

/* Fails if an item names a rank that the job does not have. With a world_size of -1, for unknown,
 * only "last" fails. */
int adv_ranklist_check(const struct adv_ranklist *list, int64_t world_size, struct adv_error *err);

/* Fails if a node: item has none of the job's nodes, which are a valid host list. */
int adv_ranklist_check_nodes(const struct adv_ranklist *list, const char *nodes,
                             struct adv_error *err);

bool adv_ranklist_selects(const struct adv_ranklist *list, const struct adv_rank_place *place);

/* Whether it has per-node, and node:. Without them, the rank and the world's size decide. */
bool adv_ranklist_has_per_node(const struct adv_ranklist *list);
bool adv_ranklist_has_hosts(const struct adv_ranklist *list);

/* How many ranks it selects wherever they run, which leaves out per-node and node:. */
int64_t adv_ranklist_count(const struct adv_ranklist *list, int64_t world_size);

#endif
