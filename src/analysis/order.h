/* Stable sorting of any table by any column. Nulls come last in both directions. */
#ifndef ADV_ANALYSIS_ORDER_H
#define ADV_ANALYSIS_ORDER_H

#include "profile/table.h"

/* 0, 1, ... for each row of table. The caller frees it. */
size_t *adv_order_new(const struct adv_table *table);

/* Sorts row numbers; those that tie ascend. With no column, all tie. */
void adv_order_sort(size_t *rows, size_t count, const struct adv_table *table, const char *column,
                    bool descending);

/* Moves the rows themselves. */
void adv_order_largest_first(struct adv_table *table, const char *column);

#endif
