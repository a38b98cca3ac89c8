#include <math.h>
#include <string.h>

#include "base/intern.h"
#include "tests/unit/analysis/fixture.h"
#include "tests/unit/runner.h"

static int64_t hot;
static int64_t cold;

static void begin(int64_t ranks)
{
    fixture_begin();
    for (int64_t rank = 0; rank < ranks; rank++)
        fixture_rank(rank, ranks);
    hot = fixture_point(fixture_scope(ADV_NULL, fixture_place("loop", "hot")), 10);
    cold = fixture_point(fixture_scope(ADV_NULL, fixture_place("loop", "cold")), 20);
}

static struct adv_counter_row *counter(int64_t rank, int64_t number, const char *event,
                                       int64_t count)
{
    struct adv_counter_row row = {.rank = rank,
                                  .counter = number,
                                  .event = adv_intern(event),
                                  .count = count,
                                  .enabled_ns = 1000,
                                  .running_ns = 1000};

    return adv_table_add(&fixture.profile.tables[ADV_COUNTERS], &row);
}

static void sample(int64_t rank, int64_t number, int64_t point, int64_t weight)
{
    adv_table_add(&fixture.profile.tables[ADV_EVENT_SAMPLES],
                  &(struct adv_event_sample_row){rank, number, point, 1, weight});
}

static const struct adv_event_result *row_of(const char *event, const char *function)
{
    for (size_t i = 0;; i++) {
        const struct adv_event_result *row = fixture_row(ADV_REPORT_EVENTS, i);
        if (strcmp(row->event, event) == 0 && strcmp(row->function, function) == 0)
            return row;
    }
}

static const struct adv_counter_result *total(size_t index)
{
    return fixture_row(ADV_REPORT_COUNTERS, index);
}

static bool has_note(const char *text)
{
    const struct adv_run_result *run = fixture_row(ADV_REPORT_RUNS, 0);

    return run->notes && strstr(run->notes, text);
}

TEST(each_ranks_total_is_split_by_its_own_samples)
{
    begin(3);
    counter(0, 0, "page-faults", 1000);
    counter(1, 0, "page-faults", 4000);
    counter(2, 0, "page-faults", 50);
    sample(0, 0, hot, 3);
    sample(0, 0, cold, 1);
    sample(1, 0, hot, 1);
    CU_ASSERT_EQUAL(row_of("page-faults", "hot")->count, 4750);
    CU_ASSERT_EQUAL(row_of("page-faults", "hot")->count_max, 4000);
    CU_ASSERT_EQUAL(row_of("page-faults", "hot")->count_max_rank, 1);
    CU_ASSERT_EQUAL(row_of("page-faults", "cold")->count, 250);
    CU_ASSERT_EQUAL(row_of("page-faults", ADV_MARKER_REMAINDER)->count, 50);
}

TEST(instructions_per_cycle_come_from_counts_scaled_for_multiplexing)
{
    begin(1);
    counter(0, 0, "cycles", 500)->running_ns = 500;
    counter(0, 1, "skx::INSTRUCTION_RETIRED", 2000);
    sample(0, 0, hot, 1);
    sample(0, 0, cold, 1);
    sample(0, 1, hot, 3);
    sample(0, 1, cold, 1);
    CU_ASSERT(total(0)->count == 1000 && total(0)->exact == 0 && total(1)->exact == 1);
    CU_ASSERT(has_note("scaled up"));
    ASSERT_NEAR(total(1)->instructions_per_cycle, 2);
    ASSERT_NEAR(row_of("skx::INSTRUCTION_RETIRED", "hot")->instructions_per_cycle, 3);
    CU_ASSERT(isnan(row_of("cycles", "hot")->instructions_per_cycle));
}

TEST(a_rank_whose_event_never_fired_is_null_and_not_the_least)
{
    begin(2);
    counter(0, 0, "cycles", 100);
    counter(1, 0, "cycles", 0);
    sample(0, 0, hot, 1);
    CU_ASSERT_EQUAL(total(1)->count, ADV_NULL);
    CU_ASSERT(has_note("On rank 1: cycles has no count: it never fired."));
    CU_ASSERT_EQUAL(row_of("cycles", "hot")->count_min, ADV_NULL);
    CU_ASSERT_EQUAL(row_of("cycles", "hot")->ranks, 1);
}
