/* Sorted tables of address ranges, which may nest. A zeroed struct is an empty table. */
#ifndef ADV_BINARY_EXTENTS_H
#define ADV_BINARY_EXTENTS_H

#include <stddef.h>
#include <stdint.h>

struct adv_extent {
    uint64_t start;
    uint64_t end;
    uint64_t value; /* the caller's */
    uint64_t reach; /* the greatest end up to and including this entry */
};

struct adv_extents {
    struct adv_extent *items;
    size_t count;
    size_t capacity;
};

void adv_extents_add(struct adv_extents *extents, uint64_t start, uint64_t end, uint64_t value);

/* By start, then by value. Call it between adding and searching. */
void adv_extents_sort(struct adv_extents *extents);

/* How many entries start at or before address. */
size_t adv_extents_rank(const struct adv_extents *extents, uint64_t address);

/* The last entry that holds address, or NULL. */
const struct adv_extent *adv_extents_at(const struct adv_extents *extents, uint64_t address);

/* Leaves an empty table. */
void adv_extents_free(struct adv_extents *extents);

#endif
