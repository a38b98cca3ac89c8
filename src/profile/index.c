#include "profile/index.h"

#include <string.h>

#include "base/hash.h"

/* Keys whose hashes collide take the following hashes; *hash ends at the first free one. */
static int64_t probe(const struct adv_index *index, const void *row, uint64_t *hash)
{
    size_t size = index->key_width * sizeof(union adv_cell);
    int64_t found;

    *hash = adv_hash_bytes(0, row, size);
    while ((found = adv_map_get(&index->by_hash, *hash)) >= 0 &&
           memcmp(adv_table_row(index->table, (size_t)found), row, size) != 0)
        ++*hash;
    return found;
}

int64_t adv_index_find(struct adv_index *index, const void *row)
{
    uint64_t hash;

    for (; index->indexed < index->table->count; index->indexed++) {
        if (probe(index, adv_table_row(index->table, index->indexed), &hash) < 0)
            adv_map_put(&index->by_hash, hash, (int64_t)index->indexed);
    }
    return probe(index, row, &hash);
}

int64_t adv_index_ensure(struct adv_index *index, const void *row)
{
    int64_t found = adv_index_find(index, row);

    if (found >= 0)
        return found;
    adv_table_add(index->table, row);
    return (int64_t)index->table->count - 1;
}

void *adv_index_row(struct adv_index *index, const void *row)
{
    return adv_table_row(index->table, (size_t)adv_index_ensure(index, row));
}

void adv_index_reset(struct adv_index *index)
{
    adv_map_free(&index->by_hash);
    index->indexed = 0;
}
