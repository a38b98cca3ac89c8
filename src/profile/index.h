/* Finds a table's rows by their first columns. */
#ifndef ADV_PROFILE_INDEX_H
#define ADV_PROFILE_INDEX_H

#include "base/map.h"
#include "profile/table.h"

/* Set table and key_width, and zero the rest. Rows that others append are picked up; after
 * removing rows or changing a key, call adv_index_reset. */
struct adv_index {
    struct adv_table *table;
    size_t key_width; /* in columns */
    struct adv_map by_hash;
    size_t indexed;
};

/* The number of the first row with the key of row, or ADV_NULL. */
int64_t adv_index_find(struct adv_index *index, const void *row);

/* The same, but a missing row is appended. */
int64_t adv_index_ensure(struct adv_index *index, const void *row);

/* The same, as a pointer that holds until the table next grows. */
void *adv_index_row(struct adv_index *index, const void *row);

/* Releases the index's memory. It stays usable. */
void adv_index_reset(struct adv_index *index);

#endif
