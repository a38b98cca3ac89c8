#include "binary/cfg.h"

#include <stdlib.h>

#include "base/memory.h"
#include "binary/body.h"
#include "binary/jump_table.h"

#define MAX_TABLE_ENTRIES 65536
/* Keeps the graph linear in the code, whatever its indirect jumps claim. */
#define MAX_EDGES_PER_INSTRUCTION 16

struct edge {
    int32_t from; /* instructions */
    int32_t to;
};

struct indirect_jump {
    int32_t instruction;
    struct adv_jump_table table;
    bool resolved;
};

struct builder {
    const struct adv_elf *elf;
    struct adv_instructions *code;
    int32_t count;
    int32_t *last_source; /* for each instruction, 1 + the latest one to jump there, or 0 */
    struct edge *edges;
    size_t edge_count;
    size_t edge_capacity;
    struct indirect_jump *jumps;
    size_t jump_count;
    size_t jump_capacity;
    struct adv_map table_starts;
};

static bool has_room(const struct builder *builder)
{
    return builder->edge_count < MAX_EDGES_PER_INSTRUCTION * (size_t)builder->count;
}

static void add_edge(struct builder *builder, int32_t from, int32_t to)
{
    builder->edges = adv_grow(builder->edges, &builder->edge_capacity, builder->edge_count + 1,
                              sizeof *builder->edges);
    builder->edges[builder->edge_count++] = (struct edge){from, to};
}

static void add_jump(struct builder *builder, int32_t from, int32_t to)
{
    if (to < 0 || builder->last_source[to] == from + 1)
        return;
    builder->last_source[to] = from + 1;
    add_edge(builder, from, to);
}

static void scan_jumps(struct builder *builder)
{
    for (int32_t i = 0; i < builder->count; i++) {
        const struct adv_instruction *at = &builder->code->items[i];

        if (adv_instruction_jumps(at))
            add_jump(builder, i, adv_body_index(builder->code, at->target));
        if (at->flow != ADV_FLOW_INDIRECT_JUMP)
            continue;

        struct adv_jump_table table = adv_jump_table_find(builder->elf, builder->code, (size_t)i);

        adv_map_put(&builder->table_starts, table.address, 1);
        builder->jumps = adv_grow(builder->jumps, &builder->jump_capacity, builder->jump_count + 1,
                                  sizeof *builder->jumps);
        builder->jumps[builder->jump_count++] =
            (struct indirect_jump){i, table, table.kind == ADV_JUMP_TAIL_CALL};
    }
}

static void follow_table(struct builder *builder, struct indirect_jump *jump)
{
    for (size_t i = 0; i < MAX_TABLE_ENTRIES && has_room(builder); i++) {
        uint64_t target = adv_jump_table_target(builder->elf, &jump->table, i);
        int32_t to = adv_body_index(builder->code, target);

        if (to < 0 || builder->code->items[to].address != target ||
            (i > 0 && adv_map_get(&builder->table_starts,
                                  adv_jump_table_entry_address(&jump->table, i)) >= 0))
            return;
        add_jump(builder, jump->instruction, to);
        jump->resolved = true;
    }
}

static bool runs_on(const struct builder *builder, int32_t i)
{
    const struct adv_instruction *at = &builder->code->items[i];

    return i + 1 < builder->count && adv_instruction_falls_through(at) &&
           at[1].address == at->address + at->size;
}

/* A computed goto, or a table that was not understood: it leads to what nothing else reaches. */
static void connect_orphans(struct builder *builder, int32_t entry)
{
    size_t open = 0;
    bool reached = false;

    for (size_t i = 0; i < builder->jump_count; i++)
        if (!builder->jumps[i].resolved)
            builder->jumps[open++] = builder->jumps[i];
    for (int32_t i = 0; open > 0 && i < builder->count; i++) {
        reached = reached || i == entry || builder->last_source[i];
        if (!reached && builder->code->items[i].role != ADV_ROLE_PADDING) {
            for (size_t j = 0; j < open && has_room(builder); j++)
                add_jump(builder, builder->jumps[j].instruction, i);
            reached = true;
        }
        reached = reached && runs_on(builder, i);
    }
}

/* Only a call that runs into a jump's target can close a false cycle, so the others go unasked. */
static void end_calls_that_never_return(struct builder *builder, struct adv_callees *callees)
{
    struct adv_instruction *items = builder->code->items;

    for (int32_t i = 0; i < builder->count; i++) {
        if (items[i].flow != ADV_FLOW_CALL)
            continue;

        int32_t next = i + 1;

        while (next < builder->count && !builder->last_source[next] &&
               items[next].role == ADV_ROLE_PADDING)
            next++;
        if (next < builder->count && builder->last_source[next] &&
            adv_call_never_returns(callees, &items[i]))
            items[i].flow = ADV_FLOW_STOP;
    }
}

static void cut_blocks(struct builder *builder, struct adv_cfg *cfg, int32_t entry)
{
    size_t capacity = 0;

    cfg->block_of = adv_alloc((size_t)builder->count + 1, sizeof *cfg->block_of);
    for (int32_t i = 0; i < builder->count; i++) {
        bool follows = i > 0 && runs_on(builder, i - 1);

        if (!follows || i == entry || builder->last_source[i] ||
            cfg->code.items[i - 1].flow == ADV_FLOW_BRANCH) {
            cfg->blocks =
                adv_grow(cfg->blocks, &capacity, (size_t)cfg->block_count + 1, sizeof *cfg->blocks);
            cfg->blocks[cfg->block_count++].first = i;
            if (follows)
                add_edge(builder, i - 1, i);
        }
        cfg->blocks[cfg->block_count - 1].count++;
        cfg->block_of[i] = cfg->block_count - 1;
    }
    cfg->entry = entry < 0 ? -1 : cfg->block_of[entry];
}

static void link_blocks(const struct builder *builder, struct adv_cfg *cfg)
{
    int32_t end = 0;

    cfg->successors = adv_alloc(builder->edge_count + 1, sizeof *cfg->successors);
    for (size_t i = 0; i < builder->edge_count; i++)
        cfg->blocks[cfg->block_of[builder->edges[i].from]].successor_count++;
    for (int32_t i = 0; i < cfg->block_count; i++) {
        end += cfg->blocks[i].successor_count;
        cfg->blocks[i].first_successor = end;
    }
    /* Filled from the back, which puts the fall-through first. */
    for (size_t i = 0; i < builder->edge_count; i++) {
        struct adv_block *from = &cfg->blocks[cfg->block_of[builder->edges[i].from]];

        cfg->successors[--from->first_successor] = cfg->block_of[builder->edges[i].to];
    }
}

struct adv_cfg *adv_cfg_new(struct adv_callees *callees, const struct adv_function *function)
{
    struct adv_cfg *cfg = adv_alloc(1, sizeof *cfg);

    adv_body_decode(callees->elf, function, &cfg->code);

    struct builder builder = {.elf = callees->elf,
                              .code = &cfg->code,
                              .count = (int32_t)cfg->code.count,
                              .last_source = adv_alloc(cfg->code.count + 1, sizeof(int32_t))};
    int32_t entry = adv_body_index(&cfg->code, function->start);

    scan_jumps(&builder);
    for (size_t i = 0; i < builder.jump_count; i++)
        follow_table(&builder, &builder.jumps[i]);
    connect_orphans(&builder, entry);
    end_calls_that_never_return(&builder, callees);
    cut_blocks(&builder, cfg, entry);
    link_blocks(&builder, cfg);
    free(builder.last_source);
    free(builder.edges);
    free(builder.jumps);
    adv_map_free(&builder.table_starts);
    return cfg;
}

void adv_cfg_free(struct adv_cfg *cfg)
{
    if (!cfg)
        return;
    free(cfg->code.items);
    free(cfg->block_of);
    free(cfg->blocks);
    free(cfg->successors);
    free(cfg);
}

int32_t adv_cfg_block_at(const struct adv_cfg *cfg, uint64_t address)
{
    int32_t index = adv_body_index(&cfg->code, address);

    return index < 0 ? -1 : cfg->block_of[index];
}
