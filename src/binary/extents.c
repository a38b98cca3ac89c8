#include "binary/extents.h"

#include <stdlib.h>

#include "base/memory.h"

void adv_extents_add(struct adv_extents *extents, uint64_t start, uint64_t end, uint64_t value)
{
    if (end < start)
        return;
    extents->items =
        adv_grow(extents->items, &extents->capacity, extents->count + 1, sizeof *extents->items);
    extents->items[extents->count++] = (struct adv_extent){start, end, value, 0};
}

static int compare(const void *left, const void *right)
{
    const struct adv_extent *a = left;
    const struct adv_extent *b = right;

    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->value > b->value) - (a->value < b->value);
}

void adv_extents_sort(struct adv_extents *extents)
{
    uint64_t reach = 0;

    if (extents->count > 1)
        qsort(extents->items, extents->count, sizeof *extents->items, compare);
    for (size_t i = 0; i < extents->count; i++) {
        if (extents->items[i].end > reach)
            reach = extents->items[i].end;
        extents->items[i].reach = reach;
    }
}

size_t adv_extents_rank(const struct adv_extents *extents, uint64_t address)
{
    size_t low = 0;
    size_t high = extents->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (extents->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct adv_extent *adv_extents_at(const struct adv_extents *extents, uint64_t address)
{
    for (size_t i = adv_extents_rank(extents, address);
         i > 0 && extents->items[i - 1].reach > address; i--)
        if (extents->items[i - 1].end > address)
            return &extents->items[i - 1];
    return NULL;
}

void adv_extents_free(struct adv_extents *extents)
{
    free(extents->items);
    *extents = (struct adv_extents){0};
}
