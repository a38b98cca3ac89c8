#include "analysis/joint.h"

#include <stdlib.h>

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

int adv_joint_scan(const struct adv_run *run, size_t first, size_t count, uint64_t wanted,
                   adv_joint_visit *visit, void *context, struct adv_error *err)
{
    struct batch *batch = adv_alloc(1, sizeof *batch);
    int rc = 0;

    for (size_t done = 0; rc == 0 && done < count; done += BATCH) {
        size_t size = count - done < BATCH ? count - done : BATCH;

        rc = read_batch(run, first + done, size, wanted, batch, err);
        for (size_t i = 0; i < size; i++) {
            if (rc == 0)
                visit(context, first + done + i, batch->tables[i]);
            for (int id = 0; id < ADV_TABLE_COUNT; id++)
                adv_table_free(&batch->tables[i][id]);
        }
    }
    free(batch);
    return rc;
}
