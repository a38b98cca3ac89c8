#include <math.h>
#include <string.h>

#include "base/intern.h"
#include "tests/unit/analysis/fixture.h"
#include "tests/unit/runner.h"

#define ASSERT_ABOUT(actual, expected) CU_ASSERT_DOUBLE_EQUAL(actual, expected, 0.002)

enum { MIB = 1 << 20 };

static void begin(int64_t ranks)
{
    fixture_begin();
    for (int64_t rank = 0; rank < ranks; rank++)
        fixture_rank(rank, ranks);
}

/* 100 calls, of which `quick` take quick_us each and the others slow_us. */
static void hundred(int64_t rank, int64_t site, int64_t bytes, int quick, int64_t quick_us,
                    int64_t slow_us)
{
    static const int percents[] = {ADV_QUICKEST_PERCENTS, 100};
    struct adv_call_row *row = fixture_call(rank, site, 100, 0);
    int64_t *sums[] = {&row->quickest10_ns, &row->quickest25_ns, &row->quickest50_ns,
                       &row->quickest75_ns, &row->quickest90_ns, &row->quickest99_ns,
                       &row->time_ns};

    row->size_class = bytes ? 64 - __builtin_clzll((uint64_t)bytes) : 0;
    row->bytes_sent = 100 * bytes;
    row->min_ns = 1000 * (quick ? quick_us : slow_us);
    for (int i = 0; i <= ADV_QUICKEST_COUNT; i++) {
        int quick_ones = quick < percents[i] ? quick : percents[i];
        *sums[i] = 1000 * (quick_ones * quick_us + (percents[i] - quick_ones) * slow_us);
    }
}

static const struct adv_rank_result *rank_of(size_t rank)
{
    return fixture_row(ADV_REPORT_RANKS, rank);
}

static bool is_noted(const char *text)
{
    const struct adv_run_result *run = fixture_row(ADV_REPORT_RUNS, 0);

    return run->notes && strstr(run->notes, text);
}

TEST(the_other_end_shows_the_transfer_time_of_one_that_always_waits)
{
    begin(2);
    hundred(0, fixture_site("MPI_Send", ADV_FAMILY_SEND, 1), 4L * MIB, 0, 0, 6000);
    hundred(1, fixture_site("MPI_Recv", ADV_FAMILY_RECEIVE, 2), 4L * MIB, 0, 0, 1000);
    ASSERT_ABOUT(rank_of(0)->wait_s, 0.5);
    ASSERT_NEAR(rank_of(1)->wait_s, 0);
    ASSERT_ABOUT(fixture_metric("wait_fraction"), 0.025);
    ASSERT_ABOUT(fixture_metric("transfer_fraction"), 0.01);
}

TEST(one_profiled_rank_has_waiting_by_the_bound_and_no_efficiencies)
{
    fixture_begin();
    fixture_rank(1, 2);
    hundred(1, fixture_site("MPI_Recv", ADV_FAMILY_RECEIVE, 2), 8, 0, 0, 20000);
    ASSERT_ABOUT(rank_of(0)->wait_s, 2);
    CU_ASSERT(isnan(fixture_metric("load_balance")) && is_noted("two profiled ranks"));
}

TEST(an_eager_send_does_not_turn_network_latency_into_waiting)
{
    begin(2);
    ((struct adv_rank_row *)adv_profile_row(&fixture.profile, ADV_RANKS, 1))->host =
        adv_intern("node2");
    hundred(0, fixture_site("MPI_Send", ADV_FAMILY_SEND, 1), 8, 0, 0, 1);
    hundred(1, fixture_site("MPI_Recv", ADV_FAMILY_RECEIVE, 2), 8, 0, 0, 60);
    ASSERT_NEAR(rank_of(1)->wait_s, 0);
}

TEST(waits_for_finished_requests_do_not_set_the_transfer_time)
{
    int64_t site;

    begin(2);
    site = fixture_site("MPI_Wait", ADV_FAMILY_WAIT, 1);
    hundred(0, site, 32L * MIB, 50, 1, 10000);
    hundred(1, site, 32L * MIB, 30, 1, 12000);
    ASSERT_NEAR(fixture_metric("wait_s"), 0);
}

TEST(waiting_that_rotates_is_found_on_every_rank)
{
    int64_t site;

    begin(50);
    site = fixture_site("MPI_Allreduce", ADV_FAMILY_COLLECTIVE, 1);
    for (int rank = 0; rank < 50; rank++)
        hundred(rank, site, MIB, 2, 200, 10000);
    CU_ASSERT_DOUBLE_EQUAL(rank_of(7)->wait_s, 0.96, 0.07);
    ASSERT_NEAR(fixture_metric("load_balance"), 1);
}

TEST(one_long_call_among_many_transfers_is_waiting)
{
    int64_t site;

    begin(2);
    site = fixture_site("MPI_Allreduce", ADV_FAMILY_COLLECTIVE, 1);
    hundred(0, site, 32L * MIB, 0, 0, 20000);
    hundred(1, site, 32L * MIB, 99, 25000, 520000);
    ASSERT_NEAR(rank_of(0)->wait_s, 0);
    ASSERT_ABOUT(rank_of(1)->wait_s, 0.5);
}

TEST(polls_and_a_long_finalize_wait_but_io_and_init_do_not)
{
    int64_t finalize;

    begin(2);
    finalize = fixture_site("MPI_Finalize", ADV_FAMILY_SETUP, 1);
    fixture_call(0, finalize, 1, 50);
    fixture_call(0, fixture_site("MPI_Init", ADV_FAMILY_SETUP, 2), 1, 900);
    fixture_call(0, fixture_site("MPI_File_write", ADV_FAMILY_IO, 3), 1, 900);
    fixture_call(0, fixture_site("MPI_Isend", ADV_FAMILY_START, 4), 1, 900);
    fixture_call(1, finalize, 1, 2050);
    fixture_call(1, fixture_site("MPI_Test", ADV_FAMILY_POLL, 5), 10000000, 300);
    ASSERT_NEAR(rank_of(0)->wait_s, 0);
    ASSERT_NEAR(rank_of(1)->wait_s, 2.3);
}

TEST(sampled_mpi_has_no_waiting_and_no_sizes)
{
    fixture_begin();
    fixture_rank(0, 1)->mpi_state = ADV_MPI_FOREIGN;
    fixture_sample(0, fixture_frame(ADV_NULL, fixture_place("mpi", "MPI_Recv")), 2000, 0);
    CU_ASSERT(isnan(rank_of(0)->wait_s) && isnan(fixture_metric("wait_fraction")));
    CU_ASSERT(isnan(((const struct adv_mpi_result *)fixture_row(ADV_REPORT_MPI, 0))->wait_s));
    CU_ASSERT_EQUAL(fixture_table(ADV_REPORT_SIZES)->count, 0);
}

TEST(efficiencies_cover_the_span_of_mpi_and_the_largest_program)
{
    int64_t site;

    fixture_begin();
    fixture_rank(0, 3)->program = adv_intern("/bin/server");
    fixture_rank(1, 3)->mpi_span_ns = 8 * ADV_SECOND;
    fixture_rank(2, 3)->mpi_span_ns = 8 * ADV_SECOND;
    site = fixture_site("MPI_Barrier", ADV_FAMILY_COLLECTIVE, 1);
    fixture_call(1, site, 1, 2000);
    fixture_call(2, site, 1, 5000);
    ASSERT_NEAR(fixture_metric("load_balance"), 0.75);
    ASSERT_NEAR(fixture_metric("communication_efficiency"), 0.75);
    ASSERT_NEAR(fixture_metric("parallel_efficiency"), 0.5625);
    CU_ASSERT(is_noted("ranks of /bin/app"));
}

TEST(spinning_in_the_openmp_runtime_is_not_useful)
{
    int64_t place, runtime;

    begin(1);
    place = fixture_runtime("gomp_thread_start");
    fixture_place_row(place)->module = adv_intern("libgomp.so.1.0.0");
    runtime = fixture_frame(ADV_NULL, place);
    fixture_sample(0, runtime, 5000, 0);
    fixture_sample(0, fixture_frame(runtime, fixture_runtime("sched_yield")), 1000, 0);
    fixture_sample(0, fixture_frame(runtime, fixture_place("function", "body")), 14000, 0);
    for (int64_t thread = 0; thread < 3; thread++)
        adv_table_add(&fixture.profile.tables[ADV_THREADS],
                      &(struct adv_thread_row){.thread = thread,
                                               .cpu_ns = thread < 2 ? 10 * ADV_SECOND : ADV_MS});
    ASSERT_NEAR(rank_of(0)->spin_s, 6);
    ASSERT_NEAR(rank_of(0)->useful_s, 7);
}

TEST(sizes_have_a_row_for_each_class_of_a_site)
{
    const struct adv_size_result *sizes;
    int64_t site;

    begin(2);
    site = fixture_site("MPI_Send", ADV_FAMILY_SEND, 1);
    hundred(0, site, 1024, 0, 0, 3);
    hundred(0, site, 0, 0, 0, 1);
    hundred(1, site, 2000, 0, 0, 3);
    CU_ASSERT_FATAL(fixture_table(ADV_REPORT_SIZES)->count == 2);
    sizes = fixture_row(ADV_REPORT_SIZES, 0);
    CU_ASSERT(sizes[0].from_bytes == 1024 && sizes[0].to_bytes == 2047 && sizes[0].calls == 200);
    CU_ASSERT(sizes[1].from_bytes == 0 && sizes[1].to_bytes == 0 && sizes[1].calls == 100);
    ASSERT_NEAR(
        ((const struct adv_callsite_result *)fixture_row(ADV_REPORT_CALLSITES, 0))->mean_bytes,
        1008);
}
