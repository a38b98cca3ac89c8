#include "tests/unit/store/projects.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/intern.h"
#include "tests/unit/runner.h"

ADV_SCHEMA(test_mixed_schema, "mixed", TEST_MIXED_COLUMNS);

const char *test_path(const char *name)
{
    return adv_intern_format("%s/%s", test_directory(), name);
}

struct adv_table test_mixed_table(size_t rows)
{
    struct adv_table table = {.schema = &test_mixed_schema};

    for (size_t i = 0; i < rows; i++) {
        struct test_mixed_row *row = adv_table_add(&table, NULL);
        if (test_random(8) == 0)
            continue;
        row->large = (int64_t)test_random(INT64_MAX);
        row->small = (int64_t)test_random(INT32_MAX);
        row->flag = (int64_t)test_random(2);
        row->real = (double)test_random(1000) / 7 - 50;
        row->text = adv_intern_format("%*s\xff\"", (int)test_random(40), "");
    }
    return table;
}

bool test_same_rows(const struct adv_table *a, const struct adv_table *b)
{
    return a->count == b->count &&
           (a->count == 0 || memcmp(a->cells, b->cells, a->count * adv_table_row_size(a)) == 0);
}

int test_add_run(const char *path, const struct adv_table *table, struct adv_error *err)
{
    struct adv_draft *draft = adv_draft_lock(path, 60 * ADV_SECOND, err);
    struct adv_store *store = draft ? adv_draft_store(draft, err) : NULL;
    int64_t *ids = NULL;
    size_t count;
    int rc = -1;

    if (store && adv_store_list_runs(store, &ids, &count, err) == 0 &&
        adv_store_write(store, ADV_SHELF_REPORTS, count ? ids[count - 1] + 1 : 1, table, err) == 0)
        rc = adv_draft_publish(draft, err);
    free(ids);
    adv_draft_close(draft);
    return rc;
}

int test_count_runs(const char *path, const struct adv_table *table, struct adv_error *err)
{
    struct adv_store *store = adv_store_open(path, err);
    struct adv_table read = {.schema = table->schema};
    int64_t *ids = NULL;
    size_t count = 0;
    int rc = store ? adv_store_list_runs(store, &ids, &count, err) : -1;

    for (size_t i = 0; rc >= 0 && i < count; i++) {
        rc = adv_store_read(store, ADV_SHELF_REPORTS, ids[i], &read, err);
        if (rc >= 0 && !test_same_rows(table, &read))
            rc = adv_error_set(err, "the rows differ");
    }
    free(ids);
    adv_table_free(&read);
    adv_store_close(store);
    return rc < 0 ? -1 : (int)count;
}

int test_count_files(void)
{
    DIR *directory = opendir(test_directory());
    int count = -2;

    if (!directory)
        return -1;
    while (readdir(directory))
        count++;
    closedir(directory);
    return count;
}
