/* The events report: each rank's totals, split over places in the proportions of its samples. */
#include "analysis/events.h"

#include <stdlib.h>

#include "analysis/builders.h"
#include "analysis/figures.h"
#include "analysis/order.h"
#include "base/intern.h"
#include "base/memory.h"
#include "profile/index.h"

#define WHOLE_EVENT INT64_C(-2) /* in place of a place */

#define KEY_COLUMNS(X) X(SMALL, program, "") X(TEXT, event, "") X(INT, place, "null for none")
ADV_ROW(key, KEY_COLUMNS);
ADV_SCHEMA(adv_event_key_schema, "keys", KEY_COLUMNS);

struct account {
    struct adv_tally tally; /* of counts, though it is made for nanoseconds */
    int64_t samples;
    /* Of a whole event. */
    int64_t ranks;
    const char *reason;
    const char *cycles; /* with no event: the name under which the program counted cycles */
};

/* One event of the rank that is being visited. */
struct total {
    struct adv_counter_result result;
    double weight;
};

struct pass {
    const struct adv_inputs *in;
    struct adv_table keys;
    struct adv_index index;
    struct account *accounts; /* one for each key */
    size_t capacity;
    size_t next_counter;
};

/* Holds until the next call. */
static struct account *account_of(struct pass *pass, size_t program, const char *event,
                                  int64_t place)
{
    int64_t found = adv_index_ensure(&pass->index, &(struct key){(int64_t)program, event, place});

    pass->accounts =
        adv_grow(pass->accounts, &pass->capacity, (size_t)found + 1, sizeof *pass->accounts);
    return &pass->accounts[found];
}

static const struct account *find_account(struct pass *pass, const struct key *key)
{
    int64_t found = adv_index_find(&pass->index, key);

    return found < 0 ? NULL : &pass->accounts[found];
}

static int64_t place_at(const struct adv_profile *profile, int64_t point)
{
    const struct adv_point_row *row = adv_profile_row(profile, ADV_POINTS, point);
    const struct adv_location_row *location = adv_profile_row(profile, ADV_LOCATIONS, point);
    const struct adv_scope_row *scope = adv_profile_row(profile, ADV_SCOPES, location->scope);

    return row->name == adv_intern(ADV_MARKER_REMAINDER) ? ADV_NULL : scope->place;
}

/* Ranks are visited in the order of the table. */
static void take_totals(struct pass *pass, int64_t rank, struct total totals[ADV_MAX_EVENTS])
{
    const struct adv_table *counters = &pass->in->run->profile.tables[ADV_COUNTERS];

    for (; pass->next_counter < counters->count; pass->next_counter++) {
        const struct adv_counter_row *row = adv_table_row(counters, pass->next_counter);
        if (row->rank > rank)
            break;
        if (row->rank == rank && row->counter >= 0 && row->counter < ADV_MAX_EVENTS)
            totals[row->counter].result = adv_counter_total(row);
    }
}

/* NULL if the sample has nothing to split. */
static struct total *total_for(struct total *totals, const struct adv_event_sample_row *sample)
{
    if (sample->counter < 0 || sample->counter >= ADV_MAX_EVENTS || sample->weight <= 0)
        return NULL;
    totals += sample->counter;
    return totals->result.event && totals->result.count > 0 ? totals : NULL;
}

static void add_total(struct pass *pass, struct adv_member member, const struct total *total)
{
    const struct adv_counter_result *result = &total->result;
    struct account *whole = account_of(pass, member.program, result->event, WHOLE_EVENT);

    if (result->reason) {
        whole->reason = result->reason;
        return;
    }
    whole->ranks++;
    adv_tally_add(&whole->tally, member.position, (double)result->count);
    if (total->weight == 0)
        adv_tally_add(&account_of(pass, member.program, result->event, ADV_NULL)->tally,
                      member.position, (double)result->count);
    if (adv_event_is_cycles(result->event))
        account_of(pass, member.program, NULL, WHOLE_EVENT)->cycles = result->event;
}

static void visit(void *context, size_t rank_index, const struct adv_table *rows)
{
    struct pass *pass = context;
    const struct adv_profile *profile = &pass->in->run->profile;
    const struct adv_rank_row *rank = adv_profile_row(profile, ADV_RANKS, (int64_t)rank_index);
    const struct adv_event_sample_row *samples = (const void *)rows->cells;
    struct adv_member member = pass->in->programs.members[rank_index];
    struct total totals[ADV_MAX_EVENTS] = {0};

    take_totals(pass, rank->rank, totals);
    for (size_t i = 0; i < rows->count; i++) {
        struct total *total = total_for(totals, &samples[i]);
        if (total)
            total->weight += (double)samples[i].weight;
    }
    for (size_t i = 0; i < ADV_MAX_EVENTS; i++) {
        if (totals[i].result.event)
            add_total(pass, member, &totals[i]);
    }
    for (size_t i = 0; i < rows->count; i++) {
        const struct total *total = total_for(totals, &samples[i]);
        struct account *account;

        if (!total)
            continue;
        account = account_of(pass, member.program, total->result.event,
                             place_at(profile, samples[i].point));
        adv_tally_add(&account->tally, member.position,
                      (double)total->result.count * (double)samples[i].weight / total->weight);
        account->samples = adv_figure_add(account->samples, samples[i].samples);
    }
}

static double instructions_per_cycle(struct pass *pass, const struct key *key, double instructions,
                                     int64_t ranks)
{
    const struct account *names =
        find_account(pass, &(struct key){key->program, NULL, WHOLE_EVENT});
    const struct account *whole;
    const struct account *here;

    if (!names || !adv_event_is_instructions(key->event))
        return NAN;
    whole = find_account(pass, &(struct key){key->program, names->cycles, WHOLE_EVENT});
    here = find_account(pass, &(struct key){key->program, names->cycles, key->place});
    return here && whole && whole->ranks == ranks ? instructions / here->tally.sum_ns : NAN;
}

static struct adv_event_result *begin_row(const struct pass *pass, const struct key *key,
                                          struct adv_table *out)
{
    struct adv_event_result *row = key->place < 0
                                       ? adv_table_add(out, NULL)
                                       : adv_place_report(&pass->in->run->profile, key->place, out);

    if (key->place < 0) {
        row->kind = adv_intern("function");
        row->function = adv_intern(ADV_MARKER_REMAINDER);
    }
    row->event = key->event;
    row->program = pass->in->programs.items[key->program].path;
    return row;
}

static void add_row(struct pass *pass, const struct key *key, const struct account *account,
                    struct adv_table *out)
{
    const struct adv_program *program = &pass->in->programs.items[key->program];
    const struct account *whole =
        find_account(pass, &(struct key){key->program, key->event, WHOLE_EVENT});
    struct adv_spread spread = adv_tally_spread(&account->tally, program);
    struct adv_event_result *row = begin_row(pass, key, out);

    row->ranks = whole->ranks;
    row->reason = whole->reason;
    if (whole->ranks == 0)
        return;
    row->count = adv_event_count(account->tally.sum_ns);
    row->count_fraction = adv_figure_fraction(account->tally.sum_ns, whole->tally.sum_ns);
    if ((size_t)whole->ranks == program->count)
        row->count_min = adv_event_count(spread.min_s * 1e9);
    row->count_max = adv_event_count(spread.max_s * 1e9);
    row->count_max_rank = spread.max_rank;
    row->exact = false;
    row->samples = account->samples;
    row->instructions_per_cycle =
        instructions_per_cycle(pass, key, account->tally.sum_ns, whole->ranks);
}

int adv_build_events(const struct adv_inputs *in, struct adv_table *out, struct adv_error *err)
{
    struct pass pass = {
        .in = in,
        .keys = {.schema = &adv_event_key_schema},
        .index = {.table = &pass.keys, .key_width = adv_event_key_schema.width},
    };
    int rc = adv_run_scan(in->run, ADV_EVENT_SAMPLES, visit, &pass, err);

    for (size_t i = 0; rc == 0 && i < pass.keys.count; i++) {
        const struct key *key = adv_table_row(&pass.keys, i);
        /* An event that no rank counted has one row, for its reason. */
        if (key->event && (key->place != WHOLE_EVENT || pass.accounts[i].ranks == 0))
            add_row(&pass, key, &pass.accounts[i], out);
    }
    adv_order_largest_first(out, "count_fraction");
    adv_index_reset(&pass.index);
    adv_table_free(&pass.keys);
    free(pass.accounts);
    return rc;
}
