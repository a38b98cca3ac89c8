/* Finds a return address by looking at each word above the stack pointer. Frames are littered with
 * return addresses from earlier calls, so a candidate counts only if its call can lead to the
 * frame's function, and the same holds for every frame from there to the end of the stack. */
#include "unwind/walk.h"

#define MAX_OPEN_SCANS 24
#define MAX_SCAN_BYTES ((uint64_t)1 << 20)
/* How much further a proven candidate is sought, once another has passed. */
#define LOOKAHEAD_BYTES 16384
/* How far below the return address a frame pointer points, past the saved registers. */
#define HINT_BYTES 128
/* The longest chain of leftover frames that is reckoned with. */
#define LEFTOVER_FRAMES 8
/* From _start to main's caller. */
#define STARTUP_FRAMES 3

struct scan {
    struct adv_walk *walk;
    const struct adv_cursor *cursor;
    const struct adv_frame_rule *saves;
    size_t count;    /* of the frames up to the cursor's */
    uint64_t lowest; /* slot */
};

struct candidate {
    uint64_t slot;
    uint64_t return_address;
    enum adv_link link;
};

static bool passed(enum adv_outcome outcome)
{
    return outcome == ADV_WALK_COMPLETE || outcome == ADV_WALK_FULL;
}

/* Returns false at the end of the stack or of the budget. */
static bool examine(struct scan *scan, uint64_t slot, struct candidate *candidate)
{
    struct adv_walk *walk = scan->walk;

    candidate->slot = slot;
    if (walk->words_left-- <= 0 || walk->steps_left <= 0 ||
        !adv_reader_word(&walk->reader, slot, &candidate->return_address))
        return false;
    candidate->link = adv_link_check(&walk->reader, scan->cursor, candidate->return_address);
    walk->steps_left -= candidate->link != ADV_LINK_NONE;
    return true;
}

static enum adv_outcome try_candidate(struct scan *scan, const struct candidate *candidate)
{
    struct adv_walk *walk = scan->walk;
    uint64_t cfa = candidate->slot + ADV_WORD_BYTES;
    struct adv_cursor caller;

    walk->stack->count = scan->count;
    if (!scan->saves ||
        !adv_cursor_restore(scan->cursor, scan->saves, cfa, &walk->reader, &caller.registers))
        caller.registers = (struct adv_registers){.known = 1U << ADV_SP | 1U << ADV_PC};
    caller.registers.values[ADV_SP] = cfa;
    caller.registers.values[ADV_PC] = candidate->return_address;
    if (!adv_walk_place(walk, &caller, candidate->link))
        return ADV_WALK_REFUTED;
    return adv_walk_from(walk, &caller);
}

/* The register that points most closely below slot, as a frame pointer would; else -1. */
static int hint_for(const struct scan *scan, uint64_t slot)
{
    const struct adv_registers *registers = &scan->cursor->registers;
    uint64_t least = HINT_BYTES;
    int best = -1;

    for (int i = 0; i < ADV_PC; i++) {
        if ((registers->known & ADV_PRESERVED_REGISTERS) >> i & 1 &&
            slot - registers->values[i] < least) {
            least = slot - registers->values[i];
            best = i;
        }
    }
    return best;
}

/* Leftover frames can join the stack only at a call that might lead anywhere. Those of the C
 * library's start-up code do not count: every stack has them. */
static bool has_weak_link(const struct scan *scan)
{
    const struct adv_walk *walk = scan->walk;

    for (size_t i = scan->count + 1;
         i <= scan->count + LEFTOVER_FRAMES && i + STARTUP_FRAMES < walk->stack->count; i++) {
        if (walk->links[i] != ADV_LINK_PROVEN)
            return true;
    }
    return false;
}

/* Whether to believe a candidate that passed. */
static bool is_credible(const struct scan *scan, const struct candidate *candidate)
{
    const struct adv_reader *reader = &scan->walk->reader;

    if (candidate->link == ADV_LINK_PROVEN || hint_for(scan, candidate->slot) >= 0 ||
        candidate->slot - scan->cursor->registers.values[ADV_SP] < HINT_BYTES)
        return true;
    return (!reader->copy_size || adv_reader_has_copy(reader, candidate->slot)) &&
           !has_weak_link(scan);
}

/* Whether the walk met the cursor's function again: a proven call further up is then that one's. */
static bool recurs(const struct scan *scan)
{
    const struct adv_stack *stack = scan->walk->stack;
    const struct adv_site *site = &scan->cursor->site;
    uint64_t start = site->function_start + scan->cursor->frame.mapping->bias;

    for (size_t i = scan->count; i < stack->count; i++) {
        if (stack->frames[i].address - start < site->function_end - site->function_start)
            return true;
    }
    return false;
}

/* found has passed. A proven candidate further up that passes too replaces an unproven one;
 * between two proven ones only a register can decide. */
static enum adv_outcome settle(struct scan *scan, struct candidate *found, enum adv_outcome outcome)
{
    bool proven = found->link == ADV_LINK_PROVEN;
    bool credible = is_credible(scan, found);
    bool overwritten = false;
    struct candidate other;

    if (recurs(scan) || (proven && (hint_for(scan, found->slot) >= 0 || !has_weak_link(scan))))
        return credible ? outcome : ADV_WALK_STUCK;
    for (uint64_t bytes = ADV_WORD_BYTES;
         bytes < LOOKAHEAD_BYTES && examine(scan, found->slot + bytes, &other);
         bytes += ADV_WORD_BYTES) {
        if (other.link != ADV_LINK_PROVEN)
            continue;
        overwritten = true;
        outcome = try_candidate(scan, &other);
        if (passed(outcome)) {
            *found = other;
            return proven && hint_for(scan, other.slot) < 0 ? ADV_WALK_STUCK : outcome;
        }
    }
    if (!credible)
        return ADV_WALK_STUCK;
    return overwritten ? try_candidate(scan, found) : outcome;
}

static enum adv_outcome search(struct scan *scan, struct candidate *found)
{
    /* After a candidate that may have been right, taking just any call would skip frames. */
    bool needs_proof = false;

    for (uint64_t bytes = 0; bytes < MAX_SCAN_BYTES && examine(scan, scan->lowest + bytes, found);
         bytes += ADV_WORD_BYTES) {
        enum adv_outcome outcome;

        if (found->link < ADV_LINK_POSSIBLE || (needs_proof && found->link != ADV_LINK_PROVEN))
            continue;
        outcome = try_candidate(scan, found);
        if (passed(outcome))
            return settle(scan, found, outcome);
        needs_proof |= outcome == ADV_WALK_STUCK;
    }
    return ADV_WALK_STUCK;
}

static uint64_t key_of(const struct adv_cursor *cursor)
{
    return cursor->site.function_end ? cursor->site.function_start
                                     : cursor->frame.address - cursor->frame.mapping->bias;
}

/* Keeps the slot as a register and a distance from it. */
static void remember(const struct scan *scan, const struct candidate *found)
{
    const struct adv_cursor *cursor = scan->cursor;
    int hint = hint_for(scan, found->slot);
    int base = hint >= 0 ? hint : ADV_SP;
    uint64_t distance = found->slot - cursor->registers.values[base];

    if (cursor->frame.mapping->rules)
        adv_rules_remember(cursor->frame.mapping->rules, ADV_FINDING_SCAN, key_of(cursor),
                           (int64_t)distance * ADV_REGISTER_COUNT + base);
}

static enum adv_outcome try_remembered(struct scan *scan)
{
    const struct adv_cursor *cursor = scan->cursor;
    const struct adv_unwind_rules *rules = cursor->frame.mapping->rules;
    int64_t known = rules ? adv_rules_recall(rules, ADV_FINDING_SCAN, key_of(cursor)) : -1;
    int64_t base = known % ADV_REGISTER_COUNT;
    struct candidate candidate;
    uint64_t slot;

    if (known < 0 || !(cursor->registers.known >> base & 1))
        return ADV_WALK_STUCK;
    slot = cursor->registers.values[base] + (uint64_t)known / ADV_REGISTER_COUNT;
    if (slot < scan->lowest || !examine(scan, slot, &candidate) ||
        candidate.link < ADV_LINK_POSSIBLE)
        return ADV_WALK_STUCK;
    /* The frame may be smaller this time, and then some outer call would pass for its own. */
    if (base == ADV_SP && candidate.link != ADV_LINK_PROVEN)
        return ADV_WALK_STUCK;
    return try_candidate(scan, &candidate);
}

enum adv_outcome adv_walk_scan(struct adv_walk *walk, const struct adv_cursor *cursor,
                               const struct adv_frame_rule *saves, uint64_t least_bytes)
{
    struct scan scan = {walk, cursor, saves, walk->stack->count,
                        cursor->registers.values[ADV_SP] + least_bytes};
    struct candidate found;
    enum adv_outcome outcome;

    if (walk->open_scans == MAX_OPEN_SCANS)
        return ADV_WALK_STUCK;
    walk->open_scans++;
    outcome = try_remembered(&scan);
    if (!passed(outcome)) {
        outcome = search(&scan, &found);
        if (passed(outcome))
            remember(&scan, &found);
    }
    walk->open_scans--;
    if (passed(outcome))
        return outcome;
    walk->stack->count = scan.count;
    return ADV_WALK_STUCK;
}
