#include "analysis/joint.h"

#include <stdlib.h>

#include "analysis/figures.h"
#include "base/map.h"
#include "base/memory.h"

/* A scan is costly to start, and covers one table: so a few ranks are held at once. */
#define BATCH 64

struct batch {
    enum adv_table_id reading;
    struct adv_table tables[BATCH][ADV_TABLE_COUNT];
};

static void keep(void *context, size_t rank_index, const struct adv_table *rows)
{
    struct batch *batch = context;
    struct adv_table *kept = &batch->tables[rank_index][batch->reading];

    kept->schema = rows->schema;
    adv_table_copy(kept, rows);
}

static int read_batch(const struct adv_run *run, size_t first, size_t count, uint64_t wanted,
                      struct batch *batch, struct adv_error *err)
{
    struct adv_run part = *run;
    struct adv_table *ranks = &part.profile.tables[ADV_RANKS];

    ranks->cells = adv_table_row(ranks, first);
    ranks->count = count;
    for (int id = 0; id < ADV_TABLE_COUNT; id++) {
        batch->reading = id;
        if (wanted & ADV_JOINT(id) && adv_run_scan(&part, id, keep, batch, err) < 0)
            return -1;
    }
    return 0;
}

static void add_time(struct adv_map *sums, int64_t site, int64_t time_ns)
{
    if (time_ns > 0)
        adv_map_put(sums, (uint64_t)site,
                    adv_figure_add(adv_map_get(sums, (uint64_t)site), time_ns));
}

/* Slices take a call's time while it is open, and so include advmpi's own write in MPI_Finalize,
 * which the finished call leaves out. */
static void trim_slices(const struct adv_table *calls, struct adv_table *slices)
{
    struct adv_map timed = {0};
    struct adv_map sliced = {0};

    for (size_t i = 0; i < calls->count; i++) {
        const struct adv_call_row *row = adv_table_row(calls, i);
        add_time(&timed, row->site, row->time_ns);
    }
    for (size_t i = 0; i < slices->count; i++) {
        const struct adv_slice_call_row *row = adv_table_row(slices, i);
        add_time(&sliced, row->site, row->time_ns);
    }
    for (size_t i = 0; i < slices->count; i++) {
        struct adv_slice_call_row *row = adv_table_row(slices, i);
        double share =
            adv_figure_fraction(adv_figure_amount(adv_map_get(&timed, (uint64_t)row->site)),
                                (double)adv_map_get(&sliced, (uint64_t)row->site));
        if (share < 1 && row->time_ns > 0)
            row->time_ns = (int64_t)((double)row->time_ns * share);
    }
    adv_map_free(&timed);
    adv_map_free(&sliced);
}

int adv_joint_scan(const struct adv_run *run, size_t first, size_t count, uint64_t wanted,
                   adv_joint_visit *visit, void *context, struct adv_error *err)
{
    struct batch *batch = adv_alloc(1, sizeof *batch);
    int rc = 0;

    for (size_t done = 0; rc == 0 && done < count; done += BATCH) {
        size_t size = count - done < BATCH ? count - done : BATCH;

        rc = read_batch(run, first + done, size, wanted, batch, err);
        for (size_t i = 0; i < size; i++) {
            if (wanted & ADV_JOINT(ADV_CALLS))
                trim_slices(&batch->tables[i][ADV_CALLS], &batch->tables[i][ADV_SLICE_CALLS]);
            if (rc == 0)
                visit(context, first + done + i, batch->tables[i]);
            for (int id = 0; id < ADV_TABLE_COUNT; id++)
                adv_table_free(&batch->tables[i][id]);
        }
    }
    free(batch);
    return rc;
}
