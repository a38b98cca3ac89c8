#include "base/intern.h"
#include "report/names.h"
#include "tests/unit/report/render.h"
#include "tests/unit/runner.h"

static void assert_one_screen(const char *text)
{
    size_t lines = 0;

    for (const char *end; (end = strchr(text, '\n')); text = end + 1, lines++)
        CU_ASSERT(adv_display_width(adv_intern_bytes(text, (size_t)(end - text))) <= 80);
    CU_ASSERT(lines > 0 && lines <= 24);
}

TEST(the_summary_shows_loops_call_sites_and_the_time_split)
{
    begin_example("solve");
    CU_ASSERT_STRING_EQUAL(
        render(ADV_REPORT_SUMMARY, ADV_FORMAT_TEXT),
        "advmpi: ./app -n 3   2 of 4 ranks, 1 node   10.0 s   complete\n"
        "Waiting in MPI takes 25% of this job, with no one cause found.\n"
        "\n"
        "Time   compute 70%   MPI wait 25%   MPI transfer <1%   MPI start and end 5%\n"
        "Ranks  load balance 0.78   mean CPU 10.0 s\n"
        "\n"
        "Loops and functions               mean s  max s  (rank)  of CPU\n"
        "  102  loop in solve at app.c:69   6.000  8.000  (0)      60.0%\n"
        "  103  loop at dgemm+0x1c0         1.000  1.000  (0)      10.0%\n"
        "\n"
        "MPI                               mean s  max s  (rank)    wait  calls\n"
        "  MPI_Send in solve at app.c:31    2.500  4.500  (1)        99%  3,000\n"
        "\n"
        "Next   1. Look at MPI_Send in solve (app.c:31)                           -2.48 s\n"
        "\n"
        "2,000 samples, overhead 0.2%. Caution: not all ranks were profiled.\n"
        "Saved advmpi.h5. More: advmpi --report summary --report-output report.html\n");
}

TEST(the_summary_of_a_huge_troubled_run_fits_one_screen)
{
    const char *name = adv_intern_format("%0300d\xe6\x97\xa5\xe6\x9c\xac\x1b", 0);
    struct adv_job_row *job;
    const char *text;

    fixture_begin();
    job = adv_table_add(&fixture.profile.tables[ADV_JOBS], NULL);
    job->job_id = job->array_job_id = job->array_task_id = job->step_id = 123456789;
    for (int64_t rank = 0; rank < 100000; rank++) {
        struct adv_rank_row *row = fixture_rank(rank, 100000);
        row->command = name;
        row->complete = false;
        if (rank < 99980)
            continue;
        row->ending = row->program = adv_intern_format("%d%s", (int)rank, name);
        adv_profile_note(&fixture.profile, rank, "%s", row->ending);
        fixture_sample(rank, fixture_frame(ADV_NULL, fixture_place("loop", name)), 86400000, 0);
        fixture_call(rank, fixture_site("MPI_Ineighbor_alltoallw", ADV_FAMILY_START, 123456),
                     INT64_MAX / 8, 86400000);
    }
    text = render_request(request_for(ADV_REPORT_SUMMARY, ADV_FORMAT_TEXT), name);
    assert_one_screen(text);
    ASSERT_HAS(text, "100000 of 100000 ranks");
    ASSERT_HAS(text, "Partial profile: ");
    ASSERT_HAS(text, "Loops and functions");
    ASSERT_HAS(text, "more notes");
}

TEST(the_summary_gives_its_reasons_for_caution)
{
    struct adv_rank_row *rank;
    const char *text;

    fixture_begin();
    fixture_sample(0, fixture_frame(ADV_NULL, fixture_place("function", ADV_MARKER_REMAINDER)),
                   4000, 0);
    rank = fixture_rank(0, 1);
    rank->samples = 50;
    rank->stacks_complete = 25;
    rank->samples_lost = 7;
    rank->queued_ns = 6 * ADV_SECOND;
    text = render(ADV_REPORT_SUMMARY, ADV_FORMAT_TEXT);
    assert_one_screen(text);
    ASSERT_HAS(text, "Caution: a crowded machine (no CPU for 60%");
    ASSERT_HAS(text, "few");
    ASSERT_HAS(text, "7 samples lost");
    ASSERT_HAS(text, "50% of stacks");
    ASSERT_HAS(text, "unsampled.");
}

TEST(the_advice_is_a_paragraph_for_each_finding)
{
    const char *text;

    begin_example("solve");
    text = render(ADV_REPORT_ADVICE, ADV_FORMAT_TEXT);
    assert_one_screen(text);
    ASSERT_HAS(text, "\n1. Waiting in MPI takes 25% of this job");
    ASSERT_HAS(text, "[waiting] Gain: up to 2.48 s, 25% of the run.\n");
}

TEST(the_hint_quotes_the_project_directory)
{
    begin_example("solve");
    ASSERT_HAS(render_request(request_for(ADV_REPORT_SUMMARY, ADV_FORMAT_TEXT), "it's/advmpi.h5"),
               "advmpi -R summary -r 'it'\\''s' --report-output report.html\n");
}

TEST(the_survey_leaves_out_idle_functions_and_empty_columns)
{
    struct adv_report_request request = request_for(ADV_REPORT_SURVEY, ADV_FORMAT_TEXT);
    const char *text;

    begin_example("solve");
    text = render_request(request, NULL);
    ASSERT_HAS(text, "dgemm+0x1c0");
    ASSERT_HAS(text, "2 functions with little self time");
    ASSERT_LACKS(text, "main");
    ASSERT_LACKS(text, "vectorized");
    request.show_functions = true;
    ASSERT_HAS(render_request(request, NULL), "main");
    request.limit = 1;
    ASSERT_HAS(render_request(request, NULL), "4 more rows");
}

TEST(a_limited_tree_keeps_its_heaviest_nodes_indented)
{
    struct adv_report_request request = request_for(ADV_REPORT_TOP_DOWN, ADV_FORMAT_TEXT);

    begin_example("solve");
    request.limit = 4;
    ASSERT_HAS(render_request(request, NULL), "102      loop in solve at app.c:69\n");
    ASSERT_HAS(render_request(request, NULL), "104    MPI_Send\n");
    ASSERT_LACKS(render_request(request, NULL), "dgemm");
}

TEST(long_names_lose_what_matters_least)
{
    const char *name = "md::Pair<double, std::less<int> >::compute(int, int) const";

    CU_ASSERT_STRING_EQUAL(adv_name_function(name, ADV_ANY_WIDTH), name);
    CU_ASSERT_STRING_EQUAL(adv_name_function(name, 70),
                           "md::Pair<double, std::less<int> >::compute");
    CU_ASSERT_STRING_EQUAL(adv_name_function(name, 20), "md::Pair<>::compute");
    CU_ASSERT_STRING_EQUAL(adv_name_function(name, 15), "Pair<>::compute");
    CU_ASSERT_STRING_EQUAL(adv_name_function(name, 11), "Pair...pute");
    CU_ASSERT_STRING_EQUAL(adv_name_function("F::operator()(int)", 40), "F::operator()");
}

TEST(width_is_counted_in_terminal_columns)
{
    CU_ASSERT_EQUAL(adv_display_width("\xe6\x97\xa5\xe6\x9c\xac"), 4);
    CU_ASSERT_EQUAL(adv_display_width("e\xcc\x81"), 1);
    CU_ASSERT_STRING_EQUAL(adv_display_cut("\xe6\x97\xa5\xe6\x9c\xacxy", 5), "\xe6\x97\xa5...");
    CU_ASSERT_STRING_EQUAL(adv_display_cut("\xc2\x9b", 80), "\\xc2\\x9b");
}
