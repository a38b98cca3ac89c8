#include "analysis/order.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

struct criterion {
    const struct adv_table *table;
    int column;
    bool descending;
};

static int compare_cells(const struct criterion *by, size_t left_row, size_t right_row)
{
    enum adv_type type = by->table->schema->columns[by->column].type;
    union adv_cell left = ((union adv_cell *)adv_table_row(by->table, left_row))[by->column];
    union adv_cell right = ((union adv_cell *)adv_table_row(by->table, right_row))[by->column];
    int order;

    if (adv_cell_is_null(left, type) || adv_cell_is_null(right, type))
        return adv_cell_is_null(left, type) - adv_cell_is_null(right, type);
    if (type == ADV_TYPE_TEXT)
        order = strverscmp(left.text, right.text); /* node2 before node10 */
    else if (type == ADV_TYPE_REAL)
        order = (left.real > right.real) - (left.real < right.real);
    else
        order = (left.integer > right.integer) - (left.integer < right.integer);
    return by->descending ? -order : order;
}

static int compare_rows(const void *a, const void *b, void *context)
{
    const struct criterion *by = context;
    size_t left = *(const size_t *)a;
    size_t right = *(const size_t *)b;
    int order = by->column < 0 ? 0 : compare_cells(by, left, right);

    return order ? order : (left > right) - (left < right);
}

size_t *adv_order_new(const struct adv_table *table)
{
    size_t *rows = adv_alloc(table->count, sizeof *rows);

    for (size_t i = 0; i < table->count; i++)
        rows[i] = i;
    return rows;
}

void adv_order_sort(size_t *rows, size_t count, const struct adv_table *table, const char *column,
                    bool descending)
{
    struct criterion by = {table, column ? adv_schema_find(table->schema, column) : -1, descending};

    assert(!column || by.column >= 0);
    qsort_r(rows, count, sizeof *rows, compare_rows, &by);
}

void adv_order_largest_first(struct adv_table *table, const char *column)
{
    size_t *rows = adv_order_new(table);
    struct adv_table sorted = {.schema = table->schema};

    adv_order_sort(rows, table->count, table, column, true);
    for (size_t i = 0; i < table->count; i++)
        adv_table_add(&sorted, adv_table_row(table, rows[i]));
    free(rows);
    adv_table_free(table);
    *table = sorted;
}
