#include "profile/run.h"

#include <assert.h>
#include <stdlib.h>

#include "base/intern.h"

ADV_SCHEMA(adv_place_id_schema, "place_ids", ADV_PLACE_ID_COLUMNS);
ADV_SCHEMA(adv_origin_schema, "origin", ADV_ORIGIN_COLUMNS);

static int64_t rank_of(const struct adv_table *table, size_t index)
{
    return ((const union adv_cell *)adv_table_row(table, index))->integer;
}

static void scan_memory(const struct adv_run *run, enum adv_table_id id, adv_visit *visit,
                        void *context)
{
    const struct adv_table *ranks = &run->profile.tables[ADV_RANKS];
    const struct adv_table *all = &run->profile.tables[id];
    size_t at = 0;

    for (size_t i = 0; i < ranks->count; i++) {
        struct adv_table rows = {.schema = all->schema};
        while (at < all->count && rank_of(all, at) < rank_of(ranks, i))
            at++;
        if (at < all->count)
            rows.cells = adv_table_row(all, at);
        for (; at < all->count && rank_of(all, at) == rank_of(ranks, i); at++)
            rows.count++;
        visit(context, i, &rows);
    }
}

int adv_run_scan(const struct adv_run *run, enum adv_table_id id, adv_visit *visit, void *context,
                 struct adv_error *err)
{
    assert(adv_profile_role(id) == ADV_ROLE_BULK);
    if (run->scan)
        return run->scan(run, id, visit, context, err);
    scan_memory(run, id, visit, context);
    return 0;
}

void adv_run_set_serial(struct adv_run *run)
{
    run->origin.writer = adv_intern("serial");
}

int64_t adv_run_start_unix_ns(const struct adv_run *run)
{
    const struct adv_table *ranks = &run->profile.tables[ADV_RANKS];
    int64_t start_ns = run->start_unix_ns > 0 ? run->start_unix_ns : ADV_NULL;

    for (size_t i = 0; i < ranks->count; i++) {
        const struct adv_rank_row *rank = adv_table_row(ranks, i);
        if (rank->start_unix_ns >= 0 && (start_ns < 0 || rank->start_unix_ns < start_ns))
            start_ns = rank->start_unix_ns;
    }
    return start_ns;
}

static int compare_rank(const void *key, const void *row)
{
    int64_t wanted = *(const int64_t *)key;
    int64_t rank = ((const struct adv_rank_row *)row)->rank;

    return (wanted > rank) - (wanted < rank);
}

int64_t adv_run_find_rank(const struct adv_run *run, int64_t rank)
{
    const struct adv_table *ranks = &run->profile.tables[ADV_RANKS];
    const struct adv_rank_row *found =
        ranks->count ? bsearch(&rank, ranks->cells, ranks->count, sizeof *found, compare_rank)
                     : NULL;

    return found ? found - (const struct adv_rank_row *)ranks->cells : -1;
}
