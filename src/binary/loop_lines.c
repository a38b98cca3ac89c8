#include "binary/loop_lines.h"

/* How far a vector body's remainder is looked for. */
#define NEARBY_BLOCKS 12

/* The line of another loop, if it can be compared with that of loop; else 0. */
static int line_beside(const struct adv_source_loops *sources, int32_t loop, int32_t other)
{
    const struct adv_source_loop *a = &sources->items[loop];
    const struct adv_source_loop *b = &sources->items[other];

    return a->holder == b->holder && a->place.file == b->place.file ? b->place.line : 0;
}

static int line_at(const struct adv_source_loops *sources, int32_t loop, uint64_t address)
{
    const struct adv_source_loop *item = &sources->items[loop];
    struct adv_line place = adv_inlines_line_in(sources->inlines, item->holder, address);

    return place.file == item->place.file ? place.line : 0;
}

static bool has_own_line(const struct adv_source_loops *sources, int32_t loop, int32_t block,
                         bool in_vector_registers)
{
    const struct adv_block *at = &sources->cfg->blocks[block];

    for (int32_t i = at->first; i < at->first + at->count; i++)
        if ((sources->cfg->code.items[i].simd || !in_vector_registers) &&
            line_at(sources, loop, sources->cfg->code.items[i].address) ==
                sources->items[loop].place.line)
            return true;
    return false;
}

static bool computes_on_own_line(const struct adv_source_loops *sources, int32_t loop)
{
    const struct adv_loop *item = &sources->loops->items[loop];

    for (int32_t i = 0; i < item->own_block_count; i++)
        if (has_own_line(sources, loop, sources->loops->blocks[item->first_block + i], true))
            return true;
    return false;
}

/* The blocks that follow a loop, nearest first, within one iteration of the loop around it. */
struct walk {
    int32_t blocks[NEARBY_BLOCKS];
    int lines[NEARBY_BLOCKS]; /* of the latest branch on the way that stands above the loop's */
    size_t count;
};

static void walk_on(const struct adv_source_loops *sources, int32_t loop, struct walk *walk,
                    int32_t from, int line)
{
    const struct adv_block *block = &sources->cfg->blocks[from];
    int32_t parent = sources->loops->items[loop].parent;

    for (int32_t i = 0; i < block->successor_count && walk->count < NEARBY_BLOCKS; i++) {
        int32_t to = sources->cfg->successors[block->first_successor + i];

        if (adv_loops_hold(sources->loops, loop, to) ||
            (parent >= 0 && (to == sources->loops->items[parent].header ||
                             !adv_loops_hold(sources->loops, parent, to))))
            continue;
        walk->blocks[walk->count] = to;
        walk->lines[walk->count++] = line;
    }
}

/* After a vector body, a branch with the loop's true line leads to the same statements again. */
static int line_of_remainder(const struct adv_source_loops *sources, int32_t loop)
{
    const struct adv_loop *item = &sources->loops->items[loop];
    struct walk walk = {0};

    for (int32_t i = 0; i < item->own_block_count; i++)
        walk_on(sources, loop, &walk, sources->loops->blocks[item->first_block + i], 0);
    for (size_t i = 0; i < walk.count; i++) {
        const struct adv_instruction *last = adv_cfg_last(sources->cfg, walk.blocks[i]);
        int line = last->flow == ADV_FLOW_BRANCH ? line_at(sources, loop, last->address) : 0;

        if (walk.lines[i] && has_own_line(sources, loop, walk.blocks[i], false))
            return walk.lines[i];
        walk_on(sources, loop, &walk, walk.blocks[i],
                line && line < sources->items[loop].place.line ? line : walk.lines[i]);
    }
    return 0;
}

/* Whether a loop around this one has the line. If so, this one is something else: an array
 * expression, a macro, or a second cycle of one loop. */
static bool is_taken(const struct adv_source_loops *sources, int32_t loop, int line,
                     struct adv_source_texts *texts)
{
    for (int32_t at = sources->loops->items[loop].parent; at >= 0;
         at = sources->loops->items[at].parent)
        if (line_beside(sources, loop, at) &&
            (sources->items[at].place.line == line ||
             adv_source_loop_at(texts, sources->items[at].place) == line) &&
            sources->items[at].has_exit)
            return true;
    return false;
}

/* The untaken loop statement around a line, or 0. */
static int statement_around(struct adv_source_loops *sources, int32_t loop, int line,
                            struct adv_source_texts *texts)
{
    const struct adv_source_loop *item = &sources->items[loop];
    struct adv_line top = adv_inlines_origin(sources->inlines, item->holder)->definition;
    int around = adv_source_loop_around(texts, (struct adv_line){item->place.file, line},
                                        top.file == item->place.file ? top.line : line);

    return around && !is_taken(sources, loop, around, texts) ? around : 0;
}

static int first_inner_line(const struct adv_source_loops *sources, int32_t loop)
{
    const struct adv_loop *items = sources->loops->items;
    int first = 0;

    for (int32_t inner = loop + 1; inner < items[loop].end; inner = items[inner].end) {
        int line = line_beside(sources, loop, inner);

        if (line && (!first || line < first))
            first = line;
    }
    return first;
}

void adv_loop_line_correct(struct adv_source_loops *sources, int32_t loop,
                           struct adv_source_texts *texts)
{
    struct adv_source_loop *item = &sources->items[loop];
    int inner = first_inner_line(sources, loop);
    int line = adv_source_loop_at(texts, item->place);

    if (!line)
        line = statement_around(sources, loop, item->place.line, texts);
    if (!line && !inner && computes_on_own_line(sources, loop))
        line = line_of_remainder(sources, loop);
    if (line)
        item->place.line = line;
    /* A loop cannot start below one that it holds. */
    if (inner && item->place.line >= inner) {
        line = statement_around(sources, loop, inner, texts);
        item->place.line = line ? line : inner;
    }
}
