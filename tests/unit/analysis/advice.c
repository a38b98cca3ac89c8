/* The advice of whole runs. */
#include <math.h>
#include <string.h>

#include "tests/unit/analysis/fixture.h"
#include "tests/unit/runner.h"

static const struct adv_advice_result *finding(size_t index)
{
    return fixture_row(ADV_REPORT_ADVICE, index);
}

/* One rank that computes for 6 s, and is blocked for 4 s in a function of libc. */
static struct adv_rank_row *begin_blocked(const char *function)
{
    int64_t caller;

    fixture_begin();
    caller = fixture_frame(ADV_NULL, fixture_place("function", "checkpoint"));
    fixture_sample(0, caller, 6000, 0);
    fixture_sample(0, fixture_frame(caller, fixture_runtime(function)), 0, 4000);
    return fixture_rank(0, 1);
}

TEST(time_blocked_in_a_file_call_is_io_of_its_caller)
{
    begin_blocked("__libc_pwrite64");
    CU_ASSERT_STRING_EQUAL(finding(0)->rule, "io");
    CU_ASSERT_STRING_EQUAL(finding(0)->function, "checkpoint");
    ASSERT_NEAR(finding(0)->gain_s, 4);
    CU_ASSERT_EQUAL(fixture_table(ADV_REPORT_ADVICE)->count, 1);
}

TEST(time_blocked_on_a_lock_is_no_io)
{
    begin_blocked("pthread_cond_wait");
    CU_ASSERT_STRING_EQUAL(finding(0)->rule, ADV_RULE_HEALTHY);
    CU_ASSERT(isnan(finding(0)->gain_s));
}

TEST(io_beside_a_thread_that_computes_all_the_time_costs_nothing)
{
    struct adv_thread_row *thread;

    begin_blocked("write");
    thread = adv_table_add(&fixture.profile.tables[ADV_THREADS], NULL);
    thread->rank = thread->thread = 0;
    thread->tid = 1;
    thread->cpu_ns = 10 * ADV_SECOND;
    CU_ASSERT_STRING_EQUAL(finding(0)->rule, ADV_RULE_HEALTHY);
}

TEST(findings_come_largest_gain_first)
{
    begin_blocked("fsync");
    fixture_call(0, fixture_site("MPI_File_write", ADV_FAMILY_IO, 3), 1, 5000);
    CU_ASSERT_STRING_EQUAL(finding(0)->rule, "mpi-io");
    CU_ASSERT_STRING_EQUAL(finding(1)->rule, "io");
}

static void assert_inconclusive(const char *why)
{
    CU_ASSERT_STRING_EQUAL(finding(0)->rule, ADV_RULE_INCONCLUSIVE);
    CU_ASSERT(strstr(finding(0)->verdict, why) != NULL);
}

TEST(a_run_that_was_not_seen_well_is_not_called_healthy)
{
    begin_blocked("write")->elapsed_ns = 50 * ADV_MS;
    assert_inconclusive("too short");
    begin_blocked("poll")->complete = false;
    assert_inconclusive("partial");
    begin_blocked("poll")->samples = 5;
    assert_inconclusive("too few samples");
    begin_blocked("poll")->world_size = 4;
    assert_inconclusive("not all ranks");
}

TEST(a_partial_run_still_gets_its_findings)
{
    begin_blocked("write")->complete = false;
    CU_ASSERT_STRING_EQUAL(finding(0)->rule, "io");
}
