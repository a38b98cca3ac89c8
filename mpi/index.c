#include "mpi/index.h"

#include <errno.h>
#include <stdlib.h>

enum { FIRST_SLOTS = 64 };

void *adv_guest_calloc(size_t count, size_t size)
{
    int saved_errno = errno;
    void *memory = calloc(count, size);

    errno = saved_errno;
    return memory;
}

void adv_index_add(struct adv_index *index, uint64_t key, void *value)
{
    uint32_t i = adv_index_hash(key);

    while (index->slots[i & index->mask].value)
        i++;
    index->slots[i & index->mask] = (struct adv_index_slot){key, value};
    index->used++;
}

bool adv_index_reserve(struct adv_index *index)
{
    uint32_t length = index->slots ? index->mask + 1 : 0;
    struct adv_index grown = {.mask = (length ? 2 * length : FIRST_SLOTS) - 1};

    if (index->used < length / 2)
        return true;
    grown.slots = adv_guest_calloc((size_t)grown.mask + 1, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (uint32_t i = 0; i < length; i++)
        if (index->slots[i].value)
            adv_index_add(&grown, index->slots[i].key, index->slots[i].value);
    free(index->slots);
    *index = grown;
    return true;
}
