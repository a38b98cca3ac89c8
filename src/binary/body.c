#include "binary/body.h"

#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "base/memory.h"

/* Bounds the memory that a false symbol size can cost. */
#define MAX_FUNCTION_BYTES (16 << 20)

static bool holds(const struct adv_function *function, uint64_t address)
{
    return address >= function->start && address < function->end;
}

/* Assembly may keep data between its instructions. Decoding it as code would run over the start of
 * the next real instruction, which shows as the target of an earlier jump. */
static void stop_at_target(struct adv_instruction *at, const bool *is_target)
{
    for (uint8_t size = 1; size < at->size; size++)
        if (is_target[size])
            *at = (struct adv_instruction){.address = at->address,
                                           .size = size,
                                           .flow = ADV_FLOW_STOP,
                                           .role = ADV_ROLE_PADDING};
}

static void append(const struct adv_elf *elf, const struct adv_function *part,
                   struct adv_instructions *code)
{
    size_t size;
    const uint8_t *bytes = adv_elf_bytes(elf, part->start, &size);
    bool reached = true;

    if (size > part->end - part->start)
        size = part->end - part->start;
    if (size > MAX_FUNCTION_BYTES)
        size = MAX_FUNCTION_BYTES;

    bool *is_target = adv_alloc(size + 1, sizeof *is_target);

    for (size_t offset = 0; offset < size;) {
        struct adv_instruction at =
            adv_instruction_decode(bytes + offset, size - offset, part->start + offset);

        reached = reached || is_target[offset];
        if (!reached)
            stop_at_target(&at, is_target + offset);
        if (reached && adv_instruction_jumps(&at) && at.target - part->start < size)
            is_target[at.target - part->start] = true;
        reached = reached && adv_instruction_falls_through(&at);
        code->items = adv_grow(code->items, &code->capacity, code->count + 1, sizeof at);
        code->items[code->count++] = at;
        offset += at.size;
    }
    free(is_target);
}

static bool may_be_cold(const struct adv_function *part)
{
    return !part->symbol || strstr(part->symbol, ".cold");
}

/* Without names, the two halves look alike: each jumps into the other. The smaller is the cold. */
static bool may_own(const struct adv_function *owner, const struct adv_function *part)
{
    if (!may_be_cold(part) || (part->start < owner->end && owner->start < part->end))
        return false;
    if (owner->symbol)
        return !may_be_cold(owner);
    return !part->symbol && part->end - part->start < owner->end - owner->start;
}

/* A jump to the very start is a tail call. */
static bool jumps_into(const struct adv_instruction *at, const struct adv_function *function)
{
    return adv_instruction_jumps(at) && holds(function, at->target) &&
           at->target != function->start;
}

/* One unwind entry covers the whole PLT, which makes it look like a huge part without a name. */
static bool is_plt(const struct adv_elf *elf, const struct adv_function *part)
{
    static const char *const names[] = {".plt", ".plt.sec", ".plt.got"};
    uint64_t address;
    uint64_t size;

    for (size_t i = 0; i < ADV_LENGTH(names); i++)
        if (adv_elf_section(elf, names[i], &address, &size) && part->start - address < size)
            return true;
    return false;
}

static void append_if_it_comes_back(const struct adv_elf *elf, const struct adv_function *owner,
                                    const struct adv_function *part, struct adv_instructions *code)
{
    size_t before = code->count;

    append(elf, part, code);
    for (size_t i = before; i < code->count; i++)
        if (jumps_into(&code->items[i], owner))
            return;
    code->count = before;
}

static int by_address(const void *left, const void *right)
{
    const struct adv_instruction *a = left;
    const struct adv_instruction *b = right;

    return (a->address > b->address) - (a->address < b->address);
}

void adv_body_sort(struct adv_instructions *code)
{
    if (code->count)
        qsort(code->items, code->count, sizeof *code->items, by_address);
}

void adv_body_decode(struct adv_elf *elf, const struct adv_function *function,
                     struct adv_instructions *code)
{
    struct adv_map tried = {0};
    struct adv_function part;

    append(elf, function, code);

    size_t own_count = code->count;

    for (size_t i = 0; i < own_count; i++) {
        uint64_t target = code->items[i].target;

        if (!adv_instruction_jumps(&code->items[i]) || holds(function, target) ||
            !adv_elf_function_at(elf, target, &part) || !may_own(function, &part) ||
            adv_map_get(&tried, part.start) >= 0)
            continue;
        adv_map_put(&tried, part.start, 1);
        if (!is_plt(elf, &part))
            append_if_it_comes_back(elf, function, &part, code);
    }
    if (code->count > own_count)
        adv_body_sort(code);
    adv_map_free(&tried);
}

/* Sibling functions in assembly share tails too, but only an owner jumps to the part as well. */
static bool includes(struct adv_elf *elf, const struct adv_function *owner, uint64_t address)
{
    struct adv_instructions code = {0};

    adv_body_decode(elf, owner, &code);

    bool found = adv_body_index(&code, address) >= 0;

    free(code.items);
    return found;
}

void adv_body_find_owner(struct adv_elf *elf, struct adv_function *function)
{
    struct adv_instructions code = {0};
    struct adv_function owner;

    if (may_be_cold(function))
        append(elf, function, &code);
    for (size_t i = 0; i < code.count; i++) {
        const struct adv_instruction *at = &code.items[i];

        if (adv_instruction_jumps(at) && !holds(function, at->target) &&
            adv_elf_function_at(elf, at->target, &owner) && jumps_into(at, &owner) &&
            may_own(&owner, function)) {
            if (includes(elf, &owner, function->start))
                *function = owner;
            break;
        }
    }
    free(code.items);
}

int32_t adv_body_index(const struct adv_instructions *code, uint64_t address)
{
    size_t low = 0;
    size_t high = code->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (code->items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0 || address - code->items[low - 1].address >= code->items[low - 1].size)
        return -1;
    return (int32_t)low - 1;
}
