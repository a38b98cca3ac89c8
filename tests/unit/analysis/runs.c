#include <string.h>

#include "base/intern.h"
#include "tests/unit/analysis/fixture.h"
#include "tests/unit/runner.h"

static const struct adv_run_result *run(void)
{
    return fixture_row(ADV_REPORT_RUNS, 0);
}

TEST(a_run_names_the_ranks_that_ended_differently)
{
    struct adv_rank_row *odd;

    fixture_begin();
    odd = fixture_rank(0, 4);
    odd->ending = adv_intern("SIGSEGV");
    odd->complete = false;
    odd->sampler = adv_intern("timer");
    odd->stacks_complete = 400;
    fixture_rank(2, 4)->elapsed_ns = 12 * ADV_SECOND;
    fixture_rank(3, 4);
    CU_ASSERT_STRING_EQUAL(run()->status, "partial");
    CU_ASSERT_STRING_EQUAL(run()->ending, "exit 0; SIGSEGV on rank 0");
    CU_ASSERT_STRING_EQUAL(run()->profiled_ranks, "0,2-3");
    CU_ASSERT_STRING_EQUAL(run()->sampler, "mixed");
    ASSERT_NEAR(run()->stacks_complete, 0.8);
    ASSERT_NEAR(run()->elapsed_s, 12);
}

TEST(equal_notes_become_one_that_names_its_ranks)
{
    fixture_begin();
    for (int64_t rank = 0; rank < 3; rank++) {
        fixture_rank(rank, 4);
        adv_profile_note(&fixture.profile, rank, "Two\nlines.");
    }
    adv_profile_note(&fixture.profile, 3, "Of a rank that was dropped.");
    adv_profile_note(&fixture.profile, ADV_NULL, "Of the run.");
    CU_ASSERT_STRING_EQUAL(run()->notes, "On ranks 0-2: Two lines.\nOf the run.");
}

TEST(the_texts_of_a_large_run_can_be_stored)
{
    fixture_begin();
    for (int64_t rank = 0; rank < 16000; rank += 8) {
        fixture_rank(rank, 16000)->ending = adv_intern_format("exit %d", (int)rank);
        adv_profile_note(&fixture.profile, rank, "Note %d.", (int)rank);
    }
    CU_ASSERT_STRING_EQUAL(run()->profiled_ranks, "0-15992:8");
    CU_ASSERT(strlen(run()->notes) <= ADV_MAX_TEXT && strstr(run()->notes, " more are in "));
    CU_ASSERT(strlen(run()->ending) < 100);
}

TEST(a_run_without_samples_says_why)
{
    struct adv_rank_row *rank;

    fixture_begin();
    rank = fixture_rank(0, 1);
    rank->samples = 0;
    rank->cpu_ns = 1200000;
    CU_ASSERT(strstr(run()->notes, "only 1.2 ms of CPU time") != NULL);
}

TEST(each_job_column_takes_its_first_known_value)
{
    struct adv_job_row *job;

    fixture_begin();
    job = adv_table_add(&fixture.profile.tables[ADV_JOBS], NULL);
    job->job_id = 7;
    job = adv_table_add(&fixture.profile.tables[ADV_JOBS], NULL);
    job->job_id = 8;
    job->partition = adv_intern("debug");
    CU_ASSERT(run()->job_id == 7 && run()->step_id == ADV_NULL);
    CU_ASSERT_STRING_EQUAL(run()->partition, "debug");
}
