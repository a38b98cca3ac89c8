/* Sums of MPI calls over ranks, under a key that says which calls are one row. */
#ifndef ADV_ANALYSIS_LEDGER_H
#define ADV_ANALYSIS_LEDGER_H

#include "analysis/spread.h"
#include "profile/index.h"
#include "profile/results.h"

/* clang-format off */
#define ADV_LEDGER_KEY_COLUMNS(X) \
    X(SMALL, program, "") \
    X(BOOL, sampled, "the time comes from samples, and there are no counts") \
    X(BOOL, setup, "") \
    X(TEXT, call, "") \
    X(TEXT, function, "") \
    X(TEXT, module, "") \
    X(TEXT, file, "") \
    X(SMALL, line, "") \
    X(INT, address, "") \
    X(SMALL, size_class, "0 where sizes are not told apart")
/* clang-format on */

ADV_ROW(adv_ledger_key, ADV_LEDGER_KEY_COLUMNS);

struct adv_account {
    struct adv_tally time;
    double wait_ns;
    int64_t calls;
    int64_t bytes_sent;
    int64_t bytes_received;
    int64_t lowest_address;
};

/* Must not move after adv_ledger_init. */
struct adv_ledger {
    struct adv_table keys;
    struct adv_index index;
    struct adv_account *accounts; /* one for each key */
    size_t capacity;
};

void adv_ledger_init(struct adv_ledger *ledger);
void adv_ledger_free(struct adv_ledger *ledger);

/* The number of key's account, opened if need be, which covers the call at address. */
size_t adv_ledger_open(struct adv_ledger *ledger, const struct adv_ledger_key *key,
                       int64_t address);

/* position is that of the calling rank in its program. */
void adv_ledger_add(struct adv_ledger *ledger, size_t account, size_t position,
                    const struct adv_call_row *calls, double wait_ns);

/* Appends a row that begins as struct adv_call_result, with that part filled in. */
void *adv_ledger_report(const struct adv_ledger *ledger, size_t account,
                        const struct adv_programs *programs, struct adv_table *out);

#endif
