#include "base/intern.h"
#include "tests/unit/analysis/fixture.h"
#include "tests/unit/runner.h"

static int64_t loop;

/* Returns the scope of the loop. */
static int64_t begin_with_loop(void)
{
    fixture_begin();
    fixture_rank(0, 1);
    loop = fixture_place("loop", "solve");
    fixture_place_row(loop)->has_lines = true;
    return fixture_scope(ADV_NULL, loop);
}

/* Time in a copy of the loop that has 10 operations. */
static void sample_copy(int64_t scope, int64_t packed, int64_t bits, int64_t cpu_ms)
{
    int64_t point = fixture_point(scope, 1);
    struct adv_location_row *location = adv_profile_row(&fixture.profile, ADV_LOCATIONS, point);

    location->instructions = 20;
    location->operations = 10;
    location->packed_operations = packed;
    location->vector_bits = bits;
    location->isa = adv_intern(packed ? "AVX" : NULL);
    fixture_sample(0, fixture_context(ADV_NULL, point), cpu_ms, 0);
}

static const struct adv_survey_result *loop_row(void)
{
    const struct adv_survey_result *row = fixture_row(ADV_REPORT_SURVEY, 0);

    return row->id == fixture_place_row(loop)->id ? row : fixture_row(ADV_REPORT_SURVEY, 1);
}

TEST(the_copies_of_a_loop_count_by_their_time)
{
    int64_t scope = begin_with_loop();

    sample_copy(scope, 0, ADV_NULL, 400);
    sample_copy(scope, 10, 128, 250);
    sample_copy(scope, 10, 256, 175);
    sample_copy(scope, 10, 256, 175);
    ASSERT_NEAR(loop_row()->packed_fraction, 0.6);
    CU_ASSERT_EQUAL(loop_row()->vectorized, true);
    CU_ASSERT_EQUAL(loop_row()->vector_bits, 256);
}

TEST(a_few_packed_instructions_leave_a_loop_scalar)
{
    sample_copy(begin_with_loop(), 2, 128, 100);
    ASSERT_NEAR(loop_row()->packed_fraction, 0.2);
    CU_ASSERT_EQUAL(loop_row()->vectorized, false);
    CU_ASSERT_PTR_NULL(loop_row()->isa);
    ASSERT_NEAR(fixture_metric("vectorized_fraction"), 0);
}

TEST(time_in_an_inlined_function_counts_for_the_loop_around_it)
{
    int64_t scope = begin_with_loop();

    sample_copy(fixture_scope(scope, fixture_place("function", "square")), 10, 256, 300);
    sample_copy(scope, 0, ADV_NULL, 20);
    fixture_sample(0, fixture_frame(ADV_NULL, fixture_place("function", "other")), 10, 0);
    fixture_sample(0, fixture_frame(ADV_NULL, fixture_place("mpi", "MPI_Recv")), 5, 0);
    CU_ASSERT_EQUAL(loop_row()->vectorized, true);
    ASSERT_NEAR(fixture_metric("vectorized_fraction"), 320.0 / 330);
}
