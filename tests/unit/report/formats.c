#include <jansson.h>

#include "base/intern.h"
#include "report/numbers.h"
#include "tests/unit/report/render.h"
#include "tests/unit/runner.h"

#define HOSTILE "=cmd,\"a\";b\n\x1b[2J\xff\xed\xa0\x80"

TEST(json_holds_the_run_and_its_rows)
{
    const char *text;

    begin_example("solve");
    adv_profile_note(&fixture.profile, ADV_NULL, "One.");
    adv_profile_note(&fixture.profile, ADV_NULL, "Two.");
    text = render(ADV_REPORT_SURVEY, ADV_FORMAT_JSON);
    ASSERT_HAS(text, "{\"format\": 1, \"report\": \"survey\"");
    ASSERT_HAS(text, "\"notes\": [\"One.\", \"Two.\"]");
    ASSERT_HAS(text, "\"slurm\": null");
    ASSERT_HAS(text, "\"self_s\": 6.0, \"self_min_s\": 4.0");
    ASSERT_HAS(text, "\"self_fraction\": 0.1,");
    ASSERT_HAS(text, "\"vectorized\": null");
    ASSERT_LACKS(text, "job_id");
}

TEST(slurm_columns_are_nested_in_json_and_flat_in_csv)
{
    struct adv_job_row *job;

    begin_example("solve");
    job = adv_table_add(&fixture.profile.tables[ADV_JOBS], NULL);
    job->job_id = 4121;
    ASSERT_HAS(render(ADV_REPORT_RUNS, ADV_FORMAT_JSON), "\"slurm\": {\"job_id\": 4121, ");
    ASSERT_HAS(render(ADV_REPORT_RUNS, ADV_FORMAT_CSV), ",overhead_s,job_id,step_id,");
}

TEST(any_name_stays_text_in_every_format)
{
    json_t *parsed;

    begin_example(HOSTILE);
    parsed = json_loads(render(ADV_REPORT_SURVEY, ADV_FORMAT_JSON), 0, NULL);
    CU_ASSERT_EQUAL(json_array_size(json_object_get(parsed, "rows")), 5);
    json_decref(parsed);
    ASSERT_HAS(render(ADV_REPORT_SURVEY, ADV_FORMAT_CSV),
               ",\"'=cmd,\"\"a\"\";b\n\x1b[2J\xef\xbf\xbd");
    ASSERT_HAS(render(ADV_REPORT_SURVEY, ADV_FORMAT_TEXT), "b\\x0a\\x1b[2J\\xff");
    ASSERT_HAS(render(ADV_REPORT_SURVEY, ADV_FORMAT_FOLDED), "main;=cmd,\"a\":b\\x0a");
}

TEST(folded_stacks_are_in_microseconds)
{
    begin_example("solve");
    CU_ASSERT_STRING_EQUAL(render(ADV_REPORT_SUMMARY, ADV_FORMAT_FOLDED),
                           "main;solve;loop in solve at app.c:69 6000000\n"
                           "main;MPI_Send 3000000\n"
                           "main;loop at dgemm+0x1c0 1000000\n");
    ASSERT_HAS(render(ADV_REPORT_RANKS, ADV_FORMAT_FOLDED), "error: the ranks report has no");
}

TEST(filters_on_one_column_are_alternatives)
{
    const char *filters[] = {"metric=mpi_s", "metric=cpu_s", "metric=vectorized_fraction",
                             "value=3"};
    struct adv_report_request request = request_for(ADV_REPORT_SUMMARY, ADV_FORMAT_CSV);

    begin_example("solve");
    request.filters = filters;
    request.filter_count = 3;
    request.sort_column = "value";
    request.csv_delimiter = ';';
    CU_ASSERT_STRING_EQUAL(render_request(request, NULL),
                           "metric;value\r\nmpi_s;3\r\ncpu_s;10\r\nvectorized_fraction;\r\n");
    request.filter_count = 4;
    CU_ASSERT_STRING_EQUAL(render_request(request, NULL), "metric;value\r\nmpi_s;3\r\n");
}

TEST(wrong_columns_and_values_are_refused)
{
    const char *filter = "bytes=many";
    struct adv_report_request request = request_for(ADV_REPORT_TRAFFIC, ADV_FORMAT_CSV);

    begin_example("solve");
    request.filters = &filter;
    request.filter_count = 1;
    ASSERT_HAS(render_request(request, NULL), "error: the filter 'bytes=many' needs a number");
    request.sort_column = "size";
    ASSERT_HAS(render_request(request, NULL), "no column 'size'; it has from_rank, to_rank, mess");
}

TEST(numbers_carry_no_noise)
{
    CU_ASSERT_STRING_EQUAL(
        adv_number_exact((union adv_cell){.real = 0.1 + 0.2}, ADV_TYPE_REAL).text, "0.3");
    CU_ASSERT_STRING_EQUAL(adv_number_count(2100000).text, "2,100,000");
    CU_ASSERT_STRING_EQUAL(adv_number_bytes(1536 * 1024).text, "1.5 MiB");
    CU_ASSERT_STRING_EQUAL(adv_number_rounded(1e-5, 3).text, "<0.001");
    CU_ASSERT_STRING_EQUAL(adv_number_duration(0.0042).text, "4.20 ms");
}

/* Overwrites all but references and rank numbers, which the profile's check guards. */
static void scramble(struct adv_table *table)
{
    static const int64_t integers[] = {ADV_NULL, INT64_MIN, INT64_MAX, 0, 1, 4};

    for (size_t i = 0; i < table->count * table->schema->width; i++) {
        const struct adv_column *column = &table->schema->columns[i % table->schema->width];
        if (column->type == ADV_TYPE_REF || !strcmp(column->name, "rank") || test_random(3))
            continue;
        if (column->type == ADV_TYPE_TEXT)
            table->cells[i].text = test_random(2) ? NULL : adv_intern(HOSTILE);
        else
            table->cells[i].integer = integers[test_random(6)];
    }
}

TEST(null_and_absurd_cells_give_well_formed_reports)
{
    for (int round = 0; round < 60; round++) {
        begin_example("solve");
        for (int id = 0; id < ADV_TABLE_COUNT; id++)
            scramble(&fixture.profile.tables[id]);
        for (int report = 0; report < ADV_REPORT_COUNT; report++) {
            json_t *parsed = json_loads(render(report, ADV_FORMAT_JSON), 0, NULL);
            CU_ASSERT_PTR_NOT_NULL(parsed);
            json_decref(parsed);
            ASSERT_LACKS(render(report, ADV_FORMAT_TEXT), "\x1b");
            ASSERT_LACKS(render(report, ADV_FORMAT_CSV), "nan");
        }
        ASSERT_LACKS(render(ADV_REPORT_TOP_DOWN, ADV_FORMAT_FOLDED), "\x1b");
    }
}
