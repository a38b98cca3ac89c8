#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/intern.h"
#include "base/memory.h"
#include "tests/unit/runner.h"
#include "tests/unit/store/projects.h"

TEST(tables_of_any_length_read_back_as_written)
{
    static const size_t lengths[] = {0, 1, 5, 1000, 4162, 4163, 30000};

    for (size_t i = 0; i < ADV_LENGTH(lengths); i++) {
        const char *path = test_path(adv_intern_format("%zu.h5", i));
        struct adv_table table = test_mixed_table(lengths[i]);
        CU_ASSERT(test_add_run(path, &table, NULL) == 0);
        CU_ASSERT(test_count_runs(path, &table, NULL) == 1);
        adv_table_free(&table);
    }
}

TEST(what_a_column_cannot_hold_is_cut_or_null)
{
    struct adv_store *store = adv_store_new_in_memory(NULL);
    struct adv_table table = {.schema = &test_mixed_schema};
    const struct test_mixed_row *row;

    adv_table_add(&table, &(struct test_mixed_row){-7, INT64_C(1) << 32, 256, 0,
                                                   adv_intern_format("%5000s", "")});
    CU_ASSERT(adv_store_write(store, ADV_SHELF_PROJECT, 0, &table, NULL) == 0);
    CU_ASSERT_FATAL(adv_store_read(store, ADV_SHELF_PROJECT, 9, &table, NULL) == 1);
    row = adv_table_row(&table, 0);
    CU_ASSERT(row->large == ADV_NULL && row->small == ADV_NULL && row->flag == 1);
    CU_ASSERT(strlen(row->text) == ADV_MAX_TEXT);
    adv_table_free(&table);
    adv_store_close(store);
}

#define OTHER_COLUMNS(X) X(TEXT, text, "") X(REAL, added, "") X(SMALL, small, "")
ADV_ROW(other_row, OTHER_COLUMNS);
ADV_SCHEMA(other_schema, "mixed", OTHER_COLUMNS);

TEST(columns_are_matched_by_name)
{
    struct adv_store *store = adv_store_new_in_memory(NULL);
    struct adv_table table = test_mixed_table(100);
    struct adv_table other = {.schema = &other_schema};

    CU_ASSERT(adv_store_write(store, ADV_SHELF_RUN, 1, &table, NULL) == 0);
    CU_ASSERT(adv_store_read(store, ADV_SHELF_RUN, 1, &other, NULL) == 1);
    CU_ASSERT_FATAL(other.count == table.count);
    for (size_t i = 0; i < table.count; i++) {
        const struct test_mixed_row *was = adv_table_row(&table, i);
        const struct other_row *is = adv_table_row(&other, i);
        CU_ASSERT(is->text == was->text && is->small == was->small && isnan(is->added));
    }
    CU_ASSERT(adv_store_read(store, ADV_SHELF_RUN, 2, &other, NULL) == 0 && other.count == 0);
    adv_table_free(&other);
    adv_table_free(&table);
    adv_store_close(store);
}

TEST(runs_are_listed_in_numeric_order_until_removed)
{
    struct adv_draft *draft = adv_draft_lock(test_path("p.h5"), 0, NULL);
    struct adv_store *store = adv_draft_store(draft, NULL);
    struct adv_table table = test_mixed_table(3);
    int64_t *ids;
    size_t count;

    for (int64_t run = 11; run > 7; run--)
        CU_ASSERT(adv_store_write(store, ADV_SHELF_REPORTS, run, &table, NULL) == 0);
    CU_ASSERT(adv_store_remove_run(store, 10, NULL) == 0);
    CU_ASSERT(adv_store_remove_run(store, 77, NULL) == 0);
    CU_ASSERT(adv_store_list_runs(store, &ids, &count, NULL) == 0);
    CU_ASSERT(count == 3 && ids[0] == 8 && ids[1] == 9 && ids[2] == 11);
    CU_ASSERT(adv_draft_publish(draft, NULL) == 0);
    free(ids);
    adv_table_free(&table);
    adv_draft_close(draft);
}

enum { RANKS = 40 };

/* Some ranks have no rows, and some more than a chunk. */
static struct adv_table peers_of(int64_t rank)
{
    struct adv_table rows = {.schema = adv_profile_schema(ADV_PEERS)};

    for (int64_t i = 0; i < rank % 4 * rank % 7 * 2500; i++)
        adv_table_add(&rows, &(struct adv_peer_row){rank, i, rank + i, i * 8});
    return rows;
}

static void save_run(struct adv_store *store, int64_t ranks)
{
    struct adv_run run = {.id = 3, .origin = {adv_intern("launch"), adv_intern("serial")}};
    struct adv_appender *peers = adv_appender_new(store, run.id, ADV_PEERS, NULL);

    adv_profile_init(&run.profile);
    for (int64_t rank = 0; rank < ranks; rank++) {
        struct adv_rank_row *row = adv_table_add(&run.profile.tables[ADV_RANKS], NULL);
        struct adv_table rows = peers_of(rank);
        row->rank = rank;
        CU_ASSERT(adv_appender_add(peers, &rows, NULL) == 0);
        adv_table_free(&rows);
    }
    CU_ASSERT(adv_appender_finish(peers, NULL) == 0);
    CU_ASSERT(adv_store_save_run(store, &run, NULL) == 0);
    adv_profile_free(&run.profile);
}

static void publish_run(const char *path, int64_t ranks)
{
    struct adv_draft *draft = adv_draft_lock(path, 0, NULL);

    save_run(adv_draft_store(draft, NULL), ranks);
    CU_ASSERT(adv_draft_publish(draft, NULL) == 0);
    adv_draft_close(draft);
}

static void count_right_ranks(void *count, size_t rank_index, const struct adv_table *rows)
{
    struct adv_table expected = peers_of((int64_t)rank_index);

    *(int *)count += test_same_rows(rows, &expected);
    adv_table_free(&expected);
}

TEST(a_saved_run_is_scanned_rank_by_rank)
{
    struct adv_store *store;
    struct adv_error err;
    struct adv_run run;
    int right = 0;

    publish_run(test_path("p.h5"), RANKS);
    store = adv_store_open(test_path("p.h5"), NULL);
    CU_ASSERT_FATAL(adv_store_load_run(store, 3, &run, NULL) == 0);
    CU_ASSERT(run.origin.launch == adv_intern("launch"));
    CU_ASSERT(adv_run_scan(&run, ADV_PEERS, count_right_ranks, &right, NULL) == 0);
    CU_ASSERT(right == RANKS);
    adv_profile_free(&run.profile);
    CU_ASSERT(adv_store_load_run(store, 4, &run, &err) < 0 && strstr(err.text, "has no run 4"));
    adv_profile_free(&run.profile);
    adv_store_close(store);
}

TEST(a_cursor_skips_the_ranks_that_are_not_asked_for)
{
    struct adv_store *store = adv_store_new_in_memory(NULL);
    struct adv_table rows = {.schema = adv_profile_schema(ADV_PEERS)};
    struct adv_cursor *cursor;
    int right = 0;

    save_run(store, RANKS);
    cursor = adv_cursor_new(store, 3, ADV_PEERS, NULL);
    for (int64_t rank = 3; rank < RANKS; rank += 10) {
        CU_ASSERT(adv_cursor_read(cursor, rank, &rows, NULL) == 0);
        count_right_ranks(&right, (size_t)rank, &rows);
    }
    CU_ASSERT(right == RANKS / 10);
    CU_ASSERT(adv_cursor_read(cursor, RANKS, &rows, NULL) == 0 && rows.count == 0);
    adv_table_free(&rows);
    adv_cursor_free(cursor);
    adv_store_close(store);
}

TEST(a_new_cursor_finds_its_rank_wherever_the_last_one_stopped)
{
    static const int64_t ranks[] = {3, 4, 13, 13, 3, RANKS - 1, 0};
    struct adv_store *store = adv_store_new_in_memory(NULL);
    struct adv_table rows = {.schema = adv_profile_schema(ADV_PEERS)};
    int right = 0;

    save_run(store, RANKS);
    for (size_t i = 0; i < sizeof ranks / sizeof *ranks; i++) {
        struct adv_cursor *cursor = adv_cursor_new(store, 3, ADV_PEERS, NULL);

        CU_ASSERT(adv_cursor_read(cursor, ranks[i], &rows, NULL) == 0);
        count_right_ranks(&right, (size_t)ranks[i], &rows);
        adv_cursor_free(cursor);
    }
    CU_ASSERT(right == sizeof ranks / sizeof *ranks);
    adv_table_free(&rows);
    adv_store_close(store);
}

TEST(a_scan_refuses_a_reference_to_nothing)
{
    struct adv_store *store = adv_store_new_in_memory(NULL);
    struct adv_table calls = {.schema = adv_profile_schema(ADV_CALLS)};
    struct adv_error err;
    struct adv_run run;
    int right = 0;

    save_run(store, 1);
    adv_table_add(&calls, &(struct adv_call_row){.site = 5});
    CU_ASSERT(adv_store_write(store, ADV_SHELF_DATA, 3, &calls, NULL) == 0);
    CU_ASSERT(adv_store_load_run(store, 3, &run, NULL) == 0);
    CU_ASSERT(adv_run_scan(&run, ADV_CALLS, count_right_ranks, &right, &err) < 0);
    CU_ASSERT(strstr(err.text, "site that does not exist") != NULL);
    adv_profile_free(&run.profile);
    adv_table_free(&calls);
    adv_store_close(store);
}

TEST(a_run_of_empty_tables_takes_little_room)
{
    struct stat status;

    publish_run(test_path("p.h5"), 1);
    CU_ASSERT(stat(test_path("p.h5"), &status) == 0 && status.st_size < 12000);
}
