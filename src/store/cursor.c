/* Reads a bulk table a rank at a time. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "store/handle.h"

struct adv_cursor {
    struct adv_store *store;
    int64_t run;
    enum adv_table_id id;
    struct adv_dataset dataset;
    uint64_t next_row;
};

struct adv_cursor *adv_cursor_new(struct adv_store *store, int64_t run, enum adv_table_id id,
                                  struct adv_error *err)
{
    const struct adv_schema *schema = adv_profile_schema(id);
    struct adv_cursor *cursor = adv_alloc(1, sizeof *cursor);
    int found = adv_store_find_table(store, ADV_SHELF_DATA, run, schema, &cursor->dataset, err);

    assert(strcmp(schema->columns[0].name, "rank") == 0);
    cursor->store = store;
    cursor->run = run;
    cursor->id = id;
    if (found > 0 && cursor->dataset.packing.sizes[0] != sizeof(int32_t))
        found = adv_error_set(err, "table %s has no column rank", schema->name);
    if (found >= 0)
        return cursor;
    adv_store_read_failed(store, ADV_SHELF_DATA, run, err);
    adv_cursor_free(cursor);
    return NULL;
}

static int32_t rank_at(const struct adv_dataset *dataset, const char *rows, size_t index)
{
    int32_t rank;

    memcpy(&rank, rows + index * dataset->row_size, sizeof rank);
    return rank;
}

/* Analyses read a table in batches of ranks, each with a new cursor. Starting every one at the
 * first row would make that quadratic. Rows are in order of rank, so one row tells if skipping is
 * safe. */
static void resume(struct adv_cursor *cursor, int64_t rank)
{
    uint64_t row = cursor->store->cursor_rows[cursor->id];
    struct adv_error met_again_by_reading;
    size_t count = 1;
    const char *last;

    if (row == 0 || row > cursor->dataset.rows)
        return;
    last = adv_dataset_peek(&cursor->dataset, row - 1, &count, &met_again_by_reading);
    if (last && rank_at(&cursor->dataset, last, 0) < rank)
        cursor->next_row = row;
}

int adv_cursor_read(struct adv_cursor *cursor, int64_t rank, struct adv_table *rows,
                    struct adv_error *err)
{
    struct adv_dataset *dataset = &cursor->dataset;

    rows->count = 0;
    if (cursor->next_row == 0)
        resume(cursor, rank);
    while (cursor->next_row < dataset->rows) {
        size_t count = SIZE_MAX;
        size_t first = 0;
        size_t end;
        const char *packed = adv_dataset_peek(dataset, cursor->next_row, &count, err);
        if (!packed)
            return adv_store_read_failed(cursor->store, ADV_SHELF_DATA, cursor->run, err);
        while (first < count && rank_at(dataset, packed, first) < rank)
            first++;
        for (end = first; end < count && rank_at(dataset, packed, end) == rank;)
            end++;
        if (adv_dataset_read(dataset, cursor->next_row + first, end - first, rows, err) < 0)
            return adv_store_read_failed(cursor->store, ADV_SHELF_DATA, cursor->run, err);
        cursor->next_row += end;
        if (end < count)
            break;
        adv_store_progress(cursor->store);
    }
    cursor->store->cursor_rows[cursor->id] = cursor->next_row;
    return 0;
}

void adv_cursor_free(struct adv_cursor *cursor)
{
    if (cursor)
        adv_dataset_close(&cursor->dataset);
    free(cursor);
}
