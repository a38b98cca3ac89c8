/* The counters report: each rank's total of each event. */
#include <string.h>

#include "analysis/builders.h"
#include "analysis/events.h"
#include "analysis/figures.h"
#include "base/intern.h"

/* Whichever PMU it is said to be of. names ends in NULL. */
static bool is_among(const char *name, const char *const *names)
{
    const char *after_pmu = name ? strstr(name, "::") : NULL;

    for (; name && *names; names++) {
        if (strcasecmp(after_pmu ? after_pmu + 2 : name, *names) == 0)
            return true;
    }
    return false;
}

bool adv_event_is_cycles(const char *name)
{
    static const char *const names[] = {"cycles",
                                        "cpu-cycles",
                                        "PERF_COUNT_HW_CPU_CYCLES",
                                        "UNHALTED_CORE_CYCLES",
                                        "CPU_CLK_UNHALTED:THREAD_P",
                                        "CYCLES_NOT_IN_HALT",
                                        NULL};

    return is_among(name, names);
}

bool adv_event_is_instructions(const char *name)
{
    static const char *const names[] = {"instructions",
                                        "PERF_COUNT_HW_INSTRUCTIONS",
                                        "INSTRUCTION_RETIRED",
                                        "INSTRUCTIONS_RETIRED",
                                        "INST_RETIRED:ANY_P",
                                        "RETIRED_INSTRUCTIONS",
                                        NULL};

    return is_among(name, names);
}

int64_t adv_event_count(double amount)
{
    return amount < 9e18 ? (int64_t)(amount + 0.5) : INT64_MAX;
}

/* A counter that stays at 0 cannot be told from one that does not work, as in many virtual
 * machines. */
static const char *why_null(const struct adv_counter_row *row)
{
    if (row->reason)
        return row->reason;
    if (row->enabled_ns <= 0)
        return adv_intern("the program did not run while it was collected");
    if (row->running_ns <= 0)
        return adv_intern("it never got a counter of the CPU");
    if (row->count <= 0 && row->user_only == 1)
        return adv_intern("it never fired in user code, and the kernel is left out");
    return row->count <= 0 ? adv_intern("it never fired") : NULL;
}

struct adv_counter_result adv_counter_total(const struct adv_counter_row *row)
{
    struct adv_counter_result total = {
        .rank = row->rank,
        .event = row->event,
        .count = ADV_NULL,
        .exact = ADV_NULL,
        .counted_fraction = NAN,
        .user_only = row->user_only,
        .instructions_per_cycle = NAN,
        .reason = why_null(row),
    };

    if (total.reason)
        return total;
    total.counted_fraction = adv_figure_fraction((double)row->running_ns, (double)row->enabled_ns);
    total.exact = row->running_ns >= row->enabled_ns;
    total.count =
        total.exact ? row->count : adv_event_count((double)row->count / total.counted_fraction);
    return total;
}

static void add_ratios(struct adv_table *out)
{
    struct adv_counter_result *rows = (void *)out->cells;
    struct adv_map cycles = {0}; /* by rank */

    for (size_t i = 0; i < out->count; i++) {
        if (rows[i].count > 0 && adv_event_is_cycles(rows[i].event))
            adv_map_put(&cycles, (uint64_t)rows[i].rank, rows[i].count);
    }
    for (size_t i = 0; i < out->count; i++) {
        int64_t whole = adv_map_get(&cycles, (uint64_t)rows[i].rank);
        if (whole > 0 && rows[i].count > 0 && adv_event_is_instructions(rows[i].event))
            rows[i].instructions_per_cycle = (double)rows[i].count / (double)whole;
    }
    adv_map_free(&cycles);
}

int adv_build_counters(const struct adv_inputs *in, struct adv_table *out, struct adv_error *err)
{
    const struct adv_table *counters = &in->run->profile.tables[ADV_COUNTERS];

    (void)err;
    for (size_t i = 0; i < counters->count; i++) {
        struct adv_counter_result total = adv_counter_total(adv_table_row(counters, i));
        if (adv_run_find_rank(in->run, total.rank) >= 0)
            adv_table_add(out, &total);
    }
    add_ratios(out);
    return 0;
}

void adv_events_remark(const struct adv_run *run, struct adv_remarks *notes)
{
    const struct adv_table *counters = &run->profile.tables[ADV_COUNTERS];

    for (size_t i = 0; i < counters->count; i++) {
        struct adv_counter_result total = adv_counter_total(adv_table_row(counters, i));

        if (!total.event || adv_run_find_rank(run, total.rank) < 0)
            continue;
        if (total.reason)
            adv_remarks_add(notes,
                            adv_intern_format("%s has no count: %s.", total.event, total.reason),
                            total.rank);
        if (total.exact == 0)
            adv_remarks_add(notes,
                            "Events took turns on the CPU's counters; their counts are scaled up.",
                            total.rank);
        if (!total.reason && total.user_only == 1)
            adv_remarks_add(notes, "Events in the kernel are not counted.", total.rank);
    }
}
