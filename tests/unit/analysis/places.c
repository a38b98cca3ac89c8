#include "base/intern.h"
#include "tests/unit/analysis/fixture.h"
#include "tests/unit/runner.h"

static const struct adv_survey_result *survey(int64_t place)
{
    for (size_t i = 0;; i++) {
        const struct adv_survey_result *row = fixture_row(ADV_REPORT_SURVEY, i);
        if (row->id == 100 + place)
            return row;
    }
}

static int64_t begin_with_ranks(int64_t count)
{
    fixture_begin();
    for (int64_t rank = 0; rank < count; rank++)
        fixture_rank(rank, count);
    return fixture_place("function", "main");
}

TEST(a_frame_expands_into_its_function_and_loops)
{
    int64_t function = begin_with_ranks(1);
    int64_t outer = fixture_place("loop", "main");
    int64_t inner = fixture_place("loop", "main");
    int64_t outer_scope = fixture_scope(fixture_scope(ADV_NULL, function), outer);

    fixture_place_row(inner)->parent = outer;
    fixture_sample(0, fixture_context(ADV_NULL, fixture_point(outer_scope, 5)), 100, 0);
    fixture_sample(
        0, fixture_context(ADV_NULL, fixture_point(fixture_scope(outer_scope, inner), 6)), 300, 0);
    ASSERT_NEAR(survey(function)->self_s, 0);
    ASSERT_NEAR(survey(function)->total_s, 0.4);
    ASSERT_NEAR(survey(outer)->self_s, 0.1);
    ASSERT_NEAR(survey(outer)->total_s, 0.4);
    ASSERT_NEAR(survey(inner)->self_fraction, 0.75);
    CU_ASSERT_EQUAL(survey(inner)->parent_id, survey(outer)->id);
    CU_ASSERT_EQUAL(survey(inner)->vectorized, ADV_NULL);
    CU_ASSERT_PTR_EQUAL(survey(inner), fixture_row(ADV_REPORT_SURVEY, 0));
}

TEST(deep_recursion_counts_once_in_the_total)
{
    int64_t function = begin_with_ranks(1);
    int64_t point = fixture_point(fixture_scope(ADV_NULL, function), 1);
    int64_t context = ADV_NULL;

    for (int depth = 0; depth < 100000; depth++)
        context = fixture_context(context, point);
    fixture_sample(0, context, 500, 0);
    fixture_sample(0, 7, 250, 0);
    ASSERT_NEAR(survey(function)->total_s, 0.75);
    CU_ASSERT_EQUAL(fixture_table(ADV_REPORT_TOP_DOWN)->count, 100000);
}

TEST(all_below_an_mpi_call_counts_towards_it)
{
    int64_t root = fixture_frame(ADV_NULL, begin_with_ranks(1));
    int64_t call = fixture_place("mpi", "MPI_Bcast");
    int64_t nested = fixture_frame(fixture_frame(root, call), fixture_place("mpi", "MPI_Send"));

    fixture_sample(0, fixture_frame(nested, fixture_place("function", "progress")), 200, 50);
    CU_ASSERT_EQUAL(fixture_table(ADV_REPORT_SURVEY)->count, 2);
    ASSERT_NEAR(survey(call)->self_s, 0.2);
    ASSERT_NEAR(survey(call)->blocked_s, 0.05);
}

TEST(blocked_time_goes_to_the_nearest_place_outside_the_runtime)
{
    int64_t function = begin_with_ranks(1);
    int64_t sleep = fixture_runtime("nanosleep");
    int64_t start = fixture_runtime("start_thread");

    fixture_sample(0, fixture_frame(fixture_frame(ADV_NULL, function), sleep), 0, 700);
    fixture_sample(0, fixture_frame(fixture_frame(ADV_NULL, start), sleep), 0, 9000);
    ASSERT_NEAR(survey(function)->blocked_s, 0.7);
    ASSERT_NEAR(survey(sleep)->blocked_s + survey(start)->blocked_s, 0);
    ASSERT_NEAR(fixture_metric("blocked_s"), 0.7);
}

TEST(the_spread_over_ranks_agrees_with_a_plain_count)
{
    for (int round = 0; round < 200; round++) {
        int64_t place = begin_with_ranks(5);
        int64_t time_ms[5] = {0};
        int64_t least = 0;
        int64_t most = 0;
        int64_t sum_ms = 0;

        for (int64_t rank = 0; rank < 5; rank++) {
            for (uint64_t rows = test_random(3) + (rank == round % 5); rows > 0; rows--) {
                int64_t ms = (int64_t)test_random(4);
                fixture_sample(rank, fixture_frame(ADV_NULL, place), ms, 0);
                time_ms[rank] += ms;
            }
            least = time_ms[rank] < time_ms[least] ? rank : least;
            most = time_ms[rank] > time_ms[most] ? rank : most;
            sum_ms += time_ms[rank];
        }
        ASSERT_NEAR(survey(place)->self_s, (double)sum_ms / 5e3);
        ASSERT_NEAR(survey(place)->self_min_s, (double)time_ms[least] / 1e3);
        ASSERT_NEAR(survey(place)->self_max_s, (double)time_ms[most] / 1e3);
        CU_ASSERT_EQUAL(survey(place)->self_min_rank, least);
        CU_ASSERT_EQUAL(survey(place)->self_max_rank, most);
    }
}

TEST(ranks_are_compared_only_with_those_of_their_program)
{
    int64_t context = fixture_frame(ADV_NULL, begin_with_ranks(0));
    const struct adv_survey_result *row;

    for (int64_t rank = 0; rank < 3; rank++) {
        fixture_rank(rank, 3)->program = adv_intern(rank == 1 ? "ocean" : "air");
        fixture_sample(rank, context, rank == 1 ? 9000 : 1000 + 1000 * rank, 0);
    }
    row = fixture_row(ADV_REPORT_SURVEY, 0);
    CU_ASSERT_STRING_EQUAL(row->program, "ocean");
    ASSERT_NEAR(row->self_min_s, 9);
    row = fixture_row(ADV_REPORT_SURVEY, 1);
    ASSERT_NEAR(row->self_s, 2);
    CU_ASSERT_EQUAL(row->self_max_rank, 2);
    CU_ASSERT_EQUAL(fixture_table(ADV_REPORT_TOP_DOWN)->count, 2);
}

TEST(top_down_joins_equal_paths_and_lists_the_heaviest_first)
{
    static const struct {
        const char *function;
        int64_t parent;
        double total_s;
    } expected[] = {{"main", -1, 0.9}, {"heavy", 0, 0.6}, {"light", 1, 0.2}, {"light", 0, 0.3}};
    int64_t top = begin_with_ranks(1);
    int64_t light = fixture_place("function", "light");
    int64_t heavy = fixture_place("function", "heavy");

    fixture_sample(0, fixture_frame(fixture_frame(ADV_NULL, top), light), 300, 0);
    for (int i = 0; i < 2; i++) {
        int64_t context = fixture_frame(fixture_frame(ADV_NULL, top), heavy);
        fixture_sample(0, context, 200, 0);
        fixture_sample(0, fixture_frame(context, light), 100, 0);
    }
    CU_ASSERT_EQUAL(fixture_table(ADV_REPORT_TOP_DOWN)->count, 4);
    for (size_t i = 0; i < 4; i++) {
        const struct adv_node_result *node = fixture_row(ADV_REPORT_TOP_DOWN, i);
        CU_ASSERT_STRING_EQUAL(node->function, expected[i].function);
        CU_ASSERT_EQUAL(node->parent_node, expected[i].parent);
        ASSERT_NEAR(node->total_s, expected[i].total_s);
    }
    ASSERT_NEAR(survey(light)->total_s, 0.5);
}
