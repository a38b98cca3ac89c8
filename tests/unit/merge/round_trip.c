#include <string.h>

#include "base/file.h"
#include "base/intern.h"
#include "merge/merge.h"
#include "profile/journal.h"
#include "profile/pending.h"
#include "tests/unit/merge/random_profile.h"
#include "tests/unit/runner.h"

enum { ROUNDS = 8, MAX_RANKS = 5 };

struct launch {
    struct adv_profile ranks[MAX_RANKS];
    int64_t count;
};

/* The merge renumbers definitions, so references are compared by what they lead to. */
/* NOLINTNEXTLINE(misc-no-recursion): references have no cycles */
static bool same_row(enum adv_table_id id, const struct adv_profile *a, const union adv_cell *x,
                     const struct adv_profile *b, const union adv_cell *y)
{
    const struct adv_schema *schema = adv_profile_schema(id);

    for (size_t c = 0; c < schema->width; c++) {
        const struct adv_column *column = &schema->columns[c];
        bool refers = column->type == ADV_TYPE_REF && x[c].integer >= 0 && y[c].integer >= 0;

        if (refers ? !same_row(column->target, a, adv_profile_row(a, column->target, x[c].integer),
                               b, adv_profile_row(b, column->target, y[c].integer))
                   : x[c].integer != y[c].integer)
            return false;
    }
    return true;
}

/* Each rank's journal has an earlier state too, of which nothing may be left. */
static void collect(struct launch *launch, const char *directory)
{
    launch->count = 1 + (int64_t)test_random(MAX_RANKS);
    for (int64_t rank = launch->count - 1; rank >= 0; rank--) {
        struct adv_journal *journal =
            adv_journal_open(adv_pending_path(directory, "launch"), rank % 2 ? "n1" : "n2", NULL);
        struct adv_profile earlier;

        test_random_profile(&earlier, rank, 20, test_random(1000));
        /* Few seeds, so that some ranks share their definitions. */
        test_random_profile(&launch->ranks[rank], rank, 300,
                            test_random(4) + (uint64_t)launch->count * 4);
        ((struct adv_rank_row *)adv_profile_row(&launch->ranks[rank], ADV_RANKS, 0))->sequence = 2;
        CU_ASSERT_FATAL(journal && adv_profile_check(&launch->ranks[rank], NULL) == 0);
        CU_ASSERT(adv_journal_append(journal, &earlier, 0, NULL) == 0);
        CU_ASSERT(adv_journal_append(journal, &launch->ranks[rank], ADV_RECORD_ENDED, NULL) == 0);
        adv_journal_close(journal);
        adv_profile_free(&earlier);
    }
}

static void compare_table(const struct launch *launch, struct adv_store *store,
                          const struct adv_run *run, enum adv_table_id id)
{
    struct adv_table rows = {.schema = adv_profile_schema(id)};
    size_t at = 0;

    CU_ASSERT(adv_store_read(store, ADV_SHELF_DATA, run->id, &rows, NULL) == 1);
    /* Notes on the whole run are the merge's own. */
    for (size_t i = 0; i < rows.count; i++) {
        if (*(int64_t *)adv_table_row(&rows, i) != ADV_NULL)
            memmove(adv_table_row(&rows, at++), adv_table_row(&rows, i), adv_table_row_size(&rows));
    }
    adv_table_resize(&rows, at);
    at = 0;
    for (const struct adv_profile *rank = launch->ranks; rank < launch->ranks + launch->count;
         rank++) {
        for (size_t i = 0; i < rank->tables[id].count; i++, at++)
            CU_ASSERT_FATAL(at < rows.count &&
                            same_row(id, rank, adv_table_row(&rank->tables[id], i), &run->profile,
                                     adv_table_row(&rows, at)));
    }
    CU_ASSERT(at == rows.count);
    adv_table_free(&rows);
}

static void compare(const struct launch *launch, const char *directory)
{
    struct adv_store *store =
        adv_store_open(adv_intern_format("%s/" ADV_PROJECT_FILE, directory), NULL);
    struct adv_run run;

    CU_ASSERT_FATAL(store != NULL);
    CU_ASSERT_FATAL(adv_store_load_run(store, 1, &run, NULL) == 0);
    for (int id = 0; id < ADV_TABLE_COUNT; id++) {
        if (adv_profile_role(id) == ADV_ROLE_FACTS || adv_profile_role(id) == ADV_ROLE_BULK)
            compare_table(launch, store, &run, id);
    }
    adv_profile_free(&run.profile);
    adv_store_close(store);
}

TEST(random_profiles_come_back_equal_from_a_merge_and_from_an_import)
{
    for (int round = 0; round < ROUNDS; round++) {
        struct adv_merge_request own = {.project_dir =
                                            adv_intern_format("%s/own%d", test_directory(), round)};
        struct adv_merge_request copy = {
            .project_dir = adv_intern_format("%s/copy%d", test_directory(), round)};
        struct adv_merge_outcome outcome;
        struct launch launch;
        size_t runs;

        adv_file_make_directories(own.project_dir);
        adv_file_make_directories(copy.project_dir);
        collect(&launch, own.project_dir);
        CU_ASSERT(adv_merge(&own, &outcome, NULL) == 0 && outcome.merged == 1);
        compare(&launch, own.project_dir);
        CU_ASSERT(adv_merge_import(&copy, own.project_dir, &runs, NULL) == 0 && runs == 1);
        compare(&launch, copy.project_dir);
        while (launch.count > 0)
            adv_profile_free(&launch.ranks[--launch.count]);
    }
}
