#include "analysis/ledger.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/figures.h"
#include "base/memory.h"

ADV_SCHEMA(adv_ledger_key_schema, "keys", ADV_LEDGER_KEY_COLUMNS);

void adv_ledger_init(struct adv_ledger *ledger)
{
    *ledger = (struct adv_ledger){
        .keys = {.schema = &adv_ledger_key_schema},
        .index = {.table = &ledger->keys, .key_width = adv_ledger_key_schema.width},
    };
}

void adv_ledger_free(struct adv_ledger *ledger)
{
    adv_index_reset(&ledger->index);
    adv_table_free(&ledger->keys);
    free(ledger->accounts);
}

size_t adv_ledger_open(struct adv_ledger *ledger, const struct adv_ledger_key *key, int64_t address)
{
    size_t known = ledger->keys.count;
    size_t found = (size_t)adv_index_ensure(&ledger->index, key);
    struct adv_account *account;

    ledger->accounts = adv_grow(ledger->accounts, &ledger->capacity, found + 1, sizeof *account);
    account = &ledger->accounts[found];
    if (found == known) {
        account->calls = account->bytes_sent = account->bytes_received = ADV_NULL;
        account->lowest_address = address;
    } else if (address < account->lowest_address) {
        account->lowest_address = address;
    }
    return found;
}

void adv_ledger_add(struct adv_ledger *ledger, size_t account, size_t position,
                    const struct adv_call_row *calls, double wait_ns)
{
    struct adv_account *sums = &ledger->accounts[account];

    adv_tally_add(&sums->time, position, adv_figure_amount(calls->time_ns));
    sums->wait_ns += wait_ns;
    sums->calls = adv_figure_add(sums->calls, calls->calls);
    sums->bytes_sent = adv_figure_add(sums->bytes_sent, calls->bytes_sent);
    sums->bytes_received = adv_figure_add(sums->bytes_received, calls->bytes_received);
}

void *adv_ledger_report(const struct adv_ledger *ledger, size_t account,
                        const struct adv_programs *programs, struct adv_table *out)
{
    const struct adv_ledger_key *key = adv_table_row(&ledger->keys, account);
    const struct adv_account *sums = &ledger->accounts[account];
    struct adv_spread time = adv_tally_spread(&sums->time, &programs->items[key->program]);
    struct adv_call_result result = {
        .call = key->call,
        .calls = sums->calls,
        .bytes_sent = sums->bytes_sent,
        .bytes_received = sums->bytes_received,
        .time_s = time.mean_s,
        .time_min_s = time.min_s,
        .time_max_s = time.max_s,
        .wait_s = adv_program_mean_s(&programs->items[key->program], sums->wait_ns),
        .time_min_rank = time.min_rank,
        .time_max_rank = time.max_rank,
        .setup = key->setup,
    };

    return memcpy(adv_table_add(out, NULL), &result, sizeof result);
}
