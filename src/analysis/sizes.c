/* The sizes report: a row for each size class of each call site. */
#include "analysis/builders.h"
#include "analysis/order.h"

/* The top class holds what no buffer does, so its bounds are cut to fit. */
static int64_t first_size_of(int64_t size_class)
{
    if (size_class <= 0)
        return 0;
    return size_class < 64 ? INT64_C(1) << (size_class - 1) : INT64_MAX;
}

int adv_build_sizes(const struct adv_inputs *in, struct adv_table *out, struct adv_error *err)
{
    const struct adv_ledger *ledger = &in->calls->sizes;

    (void)err;
    for (size_t i = 0; i < ledger->keys.count; i++) {
        const struct adv_ledger_key *key = adv_table_row(&ledger->keys, i);
        struct adv_size_result *row = adv_ledger_report(ledger, i, &in->programs, out);

        row->function = key->function;
        row->module = key->module;
        row->file = key->file;
        row->line = key->line;
        row->address = ledger->accounts[i].lowest_address;
        row->from_bytes = first_size_of(key->size_class);
        row->to_bytes = key->size_class < 63 ? first_size_of(key->size_class + 1) - 1 : INT64_MAX;
        row->program = in->programs.items[key->program].path;
    }
    adv_order_largest_first(out, "time_s");
    return 0;
}
