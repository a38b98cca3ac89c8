/* The callsites report: a row for each place that calls an MPI function. */
#include "analysis/builders.h"
#include "analysis/order.h"

int adv_build_callsites(const struct adv_inputs *in, struct adv_table *out, struct adv_error *err)
{
    const struct adv_ledger *ledger = &in->calls->sites;

    (void)err;
    for (size_t i = 0; i < ledger->keys.count; i++) {
        const struct adv_ledger_key *key = adv_table_row(&ledger->keys, i);
        struct adv_callsite_result *row = adv_ledger_report(ledger, i, &in->programs, out);

        row->function = key->function;
        row->module = key->module;
        row->file = key->file;
        row->line = key->line;
        row->address = ledger->accounts[i].lowest_address;
        if (row->calls > 0)
            row->mean_bytes =
                (double)(row->bytes_sent > row->bytes_received ? row->bytes_sent
                                                               : row->bytes_received) /
                (double)row->calls;
        row->program = in->programs.items[key->program].path;
    }
    adv_order_largest_first(out, "time_s");
    return 0;
}
