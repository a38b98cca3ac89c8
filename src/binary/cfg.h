/* The flow graph of one function. Exceptions make no edges: a handler has no predecessor. */
#ifndef ADV_BINARY_CFG_H
#define ADV_BINARY_CFG_H

#include "binary/noreturn.h"

struct adv_block {
    int32_t first; /* in code */
    int32_t count;
    int32_t first_successor; /* in successors */
    int32_t successor_count;
};

struct adv_cfg {
    struct adv_instructions code; /* in order of address, as are the blocks */
    int32_t *block_of;            /* for each instruction */
    struct adv_block *blocks;
    int32_t block_count;
    int32_t *successors; /* blocks */
    int32_t entry;       /* -1 if the file holds no code for the function */
};

struct adv_cfg *adv_cfg_new(struct adv_callees *callees, const struct adv_function *function);
void adv_cfg_free(struct adv_cfg *cfg);

/* The block around address, or -1. */
int32_t adv_cfg_block_at(const struct adv_cfg *cfg, uint64_t address);

static inline const struct adv_instruction *adv_cfg_last(const struct adv_cfg *cfg, int32_t block)
{
    return &cfg->code.items[cfg->blocks[block].first + cfg->blocks[block].count - 1];
}

#endif
