/* The loops of one function's machine code. A cycle with several entries is a loop too, headed by
 * the entry that is reached first. Cycles that share their header are one loop. */
#ifndef ADV_BINARY_LOOPS_H
#define ADV_BINARY_LOOPS_H

#include "binary/cfg.h"

struct adv_loop {
    int32_t header; /* a block */
    int32_t parent; /* or -1 */
    int32_t end;    /* the loops inside it are those after it, up to but not including this one */
    /* Its part of blocks: first its own, then those of the loops inside it. */
    int32_t first_block;
    int32_t own_block_count;
    int32_t block_count;
};

struct adv_loops {
    struct adv_loop *items;
    int32_t count;
    int32_t *loop_of; /* for each block, its innermost loop or -1 */
    int32_t *blocks;
};

struct adv_loops *adv_loops_new(const struct adv_cfg *cfg);
void adv_loops_free(struct adv_loops *loops);

static inline bool adv_loops_hold(const struct adv_loops *loops, int32_t loop, int32_t block)
{
    return loops->loop_of[block] >= loop && loops->loop_of[block] < loops->items[loop].end;
}

#endif
