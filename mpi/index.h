/* A hash table from numbers to pointers that only grows. Unlike the maps of src/base it survives a
 * lack of memory, and its search is inline. All zero is an empty one. */
#ifndef ADV_MPI_INDEX_H
#define ADV_MPI_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct adv_index_slot {
    uint64_t key;
    void *value; /* NULL in a free slot */
};

struct adv_index {
    struct adv_index_slot *slots;
    uint32_t mask;
    uint32_t used;
};

static inline uint32_t adv_index_hash(uint64_t key)
{
    return (uint32_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 40);
}

static inline void *adv_index_find(const struct adv_index *index, uint64_t key)
{
    if (!index->slots)
        return NULL;
    for (uint32_t i = adv_index_hash(key);; i++) {
        const struct adv_index_slot *slot = &index->slots[i & index->mask];

        if (__builtin_expect(slot->key == key, 1) || !slot->value)
            return slot->value;
    }
}

/* Makes room for one more key. False if there is no memory. */
bool adv_index_reserve(struct adv_index *index);

/* Adds a new key, for which room has been reserved. */
void adv_index_add(struct adv_index *index, uint64_t key, void *value);

/* calloc that leaves errno alone. */
void *adv_guest_calloc(size_t count, size_t size);

#endif
