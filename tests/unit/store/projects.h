/* Small projects for the store's tests. */
#ifndef ADV_TESTS_STORE_PROJECTS_H
#define ADV_TESTS_STORE_PROJECTS_H

#include "store/draft.h"

/* clang-format off */
#define TEST_MIXED_COLUMNS(X) \
    X(INT, large, "") X(SMALL, small, "") X(BOOL, flag, "") X(REAL, real, "") X(TEXT, text, "")
/* clang-format on */

ADV_ROW(test_mixed_row, TEST_MIXED_COLUMNS);
extern const struct adv_schema test_mixed_schema;

/* A name in the test's directory, interned. */
const char *test_path(const char *name);

/* Random rows, with nulls among them. */
struct adv_table test_mixed_table(size_t rows);

bool test_same_rows(const struct adv_table *a, const struct adv_table *b);

/* Adds a run with table among its reports, and an ID one past the last. */
int test_add_run(const char *path, const struct adv_table *table, struct adv_error *err);

/* How many runs there are, or -1 unless each reads back equal to table. */
int test_count_runs(const char *path, const struct adv_table *table, struct adv_error *err);

/* In the test's directory. */
int test_count_files(void);

#endif
