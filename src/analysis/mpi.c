/* The mpi report: a row for each MPI function. */
#include "analysis/builders.h"
#include "analysis/order.h"

int adv_build_mpi(const struct adv_inputs *in, struct adv_table *out, struct adv_error *err)
{
    const struct adv_ledger *ledger = &in->calls->functions;

    (void)err;
    for (size_t i = 0; i < ledger->keys.count; i++) {
        const struct adv_ledger_key *key = adv_table_row(&ledger->keys, i);
        struct adv_mpi_result *row = adv_ledger_report(ledger, i, &in->programs, out);

        row->program = in->programs.items[key->program].path;
    }
    adv_order_largest_first(out, "time_s");
    return 0;
}
