/* The traffic report: a row for each pair of ranks in which a profiled one sends. */
#include "analysis/builders.h"
#include "analysis/figures.h"
#include "analysis/order.h"

static void visit(void *context, size_t rank_index, const struct adv_table *rows)
{
    struct adv_table *out = context;
    struct adv_map by_peer = {0};

    (void)rank_index;
    for (size_t i = 0; i < rows->count; i++) {
        const struct adv_peer_row *peer = adv_table_row(rows, i);
        int64_t found = adv_map_get(&by_peer, (uint64_t)peer->peer);
        struct adv_traffic_result *row;

        if (found < 0)
            adv_map_put(&by_peer, (uint64_t)peer->peer, (int64_t)out->count);
        row = found < 0 ? adv_table_add(out, NULL) : adv_table_row(out, (size_t)found);
        row->from_rank = peer->rank;
        row->to_rank = peer->peer;
        row->messages = adv_figure_add(row->messages, peer->messages);
        row->bytes = adv_figure_add(row->bytes, peer->bytes);
    }
    adv_map_free(&by_peer);
}

int adv_build_traffic(const struct adv_inputs *in, struct adv_table *out, struct adv_error *err)
{
    if (adv_run_scan(in->run, ADV_PEERS, visit, out, err) < 0)
        return -1;
    adv_order_largest_first(out, "bytes");
    return 0;
}
