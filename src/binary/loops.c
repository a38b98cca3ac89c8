/* One depth-first search finds the loops and their nesting, with no dominators, in the manner of
 * Wei, Mao, Zou and Chen's algorithm for decompilers. Dominators would miss loops that are entered
 * in the middle. */
#include "binary/loops.h"

#include <stdlib.h>

#include "base/memory.h"

struct node {
    int32_t header; /* of the innermost loop around it; for a header, of the next one out; or -1 */
    int32_t depth;  /* on the search's current path, from 1; 0 when off it */
    int32_t next_edge;
    int32_t first_inner; /* these two link headers into a tree */
    int32_t next_sibling;
    bool seen;
    bool is_header;
};

/* Merges header into the block's chain of headers, which is ordered by depth. */
static void weave(struct node *nodes, int32_t block, int32_t header)
{
    while (header >= 0 && block != header) {
        int32_t outer = nodes[block].header;

        if (outer >= 0 && nodes[outer].depth >= nodes[header].depth) {
            block = outer;
            continue;
        }
        nodes[block].header = header;
        block = header;
        header = outer;
    }
}

static void take_edge_to_seen(struct node *nodes, int32_t from, int32_t to)
{
    if (nodes[to].depth > 0)
        nodes[to].is_header = true;
    while (to >= 0 && nodes[to].depth == 0)
        to = nodes[to].header;
    weave(nodes, from, to);
}

static void search(const struct adv_cfg *cfg, struct node *nodes, int32_t *path, int32_t root)
{
    int32_t depth = 0;

    if (nodes[root].seen)
        return;
    path[depth++] = root;
    while (depth > 0) {
        int32_t at = path[depth - 1];
        const struct adv_block *block = &cfg->blocks[at];

        nodes[at].seen = true;
        nodes[at].depth = depth;
        if (nodes[at].next_edge == block->successor_count) {
            nodes[at].depth = 0;
            if (--depth > 0)
                weave(nodes, path[depth - 1], nodes[at].header);
            continue;
        }

        int32_t to = cfg->successors[block->first_successor + nodes[at].next_edge++];

        if (nodes[to].seen)
            take_edge_to_seen(nodes, at, to);
        else
            path[depth++] = to;
    }
}

/* Links the headers into a tree, and returns the first outermost one. */
static int32_t link_headers(struct node *nodes, int32_t count)
{
    int32_t first = -1;

    for (int32_t i = count; i-- > 0;) {
        if (!nodes[i].is_header)
            continue;

        int32_t *list = nodes[i].header < 0 ? &first : &nodes[nodes[i].header].first_inner;

        nodes[i].next_sibling = *list;
        *list = i;
    }
    return first;
}

static void number_loops(struct adv_loops *loops, const struct node *nodes, int32_t header)
{
    size_t capacity = 0;
    int32_t open = -1;

    while (header >= 0) {
        loops->items =
            adv_grow(loops->items, &capacity, (size_t)loops->count + 1, sizeof *loops->items);
        loops->items[loops->count] = (struct adv_loop){.header = header, .parent = open};
        open = loops->loop_of[header] = loops->count++;
        for (header = nodes[header].first_inner; header < 0 && open >= 0;
             open = loops->items[open].parent) {
            loops->items[open].end = loops->count;
            header = nodes[loops->items[open].header].next_sibling;
        }
    }
}

static void list_blocks(struct adv_loops *loops, const struct node *nodes, int32_t count)
{
    int32_t end = 0;

    for (int32_t i = 0; i < count; i++) {
        if (!nodes[i].is_header)
            loops->loop_of[i] = nodes[i].header < 0 ? -1 : loops->loop_of[nodes[i].header];
        if (loops->loop_of[i] >= 0)
            loops->items[loops->loop_of[i]].own_block_count++;
    }
    for (int32_t i = 0; i < loops->count; i++) {
        end += loops->items[i].own_block_count;
        loops->items[i].first_block = end;
    }
    for (int32_t i = count; i-- > 0;)
        if (loops->loop_of[i] >= 0)
            loops->blocks[--loops->items[loops->loop_of[i]].first_block] = i;
    for (int32_t i = 0; i < loops->count; i++) {
        struct adv_loop *loop = &loops->items[i];

        loop->block_count = (loop->end < loops->count ? loops->items[loop->end].first_block : end) -
                            loop->first_block;
    }
}

struct adv_loops *adv_loops_new(const struct adv_cfg *cfg)
{
    size_t room = (size_t)cfg->block_count + 1;
    struct adv_loops *loops = adv_alloc(1, sizeof *loops);
    struct node *nodes = adv_alloc(room, sizeof *nodes);
    int32_t *path = adv_alloc(room, sizeof *path);

    for (int32_t i = 0; i < cfg->block_count; i++)
        nodes[i].header = nodes[i].first_inner = -1;
    if (cfg->entry >= 0)
        search(cfg, nodes, path, cfg->entry);
    for (int32_t i = 0; i < cfg->block_count; i++)
        search(cfg, nodes, path, i);
    loops->loop_of = adv_alloc(room, sizeof *loops->loop_of);
    loops->blocks = adv_alloc(room, sizeof *loops->blocks);
    number_loops(loops, nodes, link_headers(nodes, cfg->block_count));
    list_blocks(loops, nodes, cfg->block_count);
    free(path);
    free(nodes);
    return loops;
}

void adv_loops_free(struct adv_loops *loops)
{
    if (!loops)
        return;
    free(loops->items);
    free(loops->loop_of);
    free(loops->blocks);
    free(loops);
}
