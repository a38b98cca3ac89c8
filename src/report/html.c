#include "report/html.h"

#include <inttypes.h>
#include <stdlib.h>

#include "report/hint.h"
#include "report/html_columns.h"
#include "report/html_tables.h"

/* Made by share/build/bundle_viewer.py: viewer_head and viewer_tail, between which the data goes.
 */
#include "share/viewer/bundle.inc"

#define PAGE_FORMAT 1

static void write_index(FILE *out, const struct adv_page *page, int64_t chosen)
{
    const char *file = page->chosen->project_file;

    fprintf(out,
            "<script type=\"application/json\" id=\"project\">{\"format\":%d,\"version\":\"%s\","
            "\"report\":\"%s\",\"run\":%" PRId64 ",\"project_dir\":",
            PAGE_FORMAT, PACKAGE_VERSION, adv_report_schema(page->report)->name, chosen);
    adv_columns_write_text(out, file ? adv_hint_project_argument(file) : NULL);
    fputs(",\"runs\":", out);
    adv_columns_write(out, page->chosen->all_runs, NULL);
    fputs("}</script>\n", out);
}

/* An element for each run, so that the viewer parses only those that are looked at. */
static int write_run(FILE *out, const struct adv_page_run *run, struct adv_error *err)
{
    char *tables = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&tables, &size);
    int rc = memory ? adv_page_tables_write(memory, run, err) : 0;

    if (!memory || fclose(memory) != 0)
        rc = adv_error_set(err, "out of memory");
    fprintf(out, "<script type=\"application/json\" id=\"run-%" PRId64 "\">{", run->run->id);
    if (rc == 0) {
        fputs("\"tables\":", out);
        fwrite(tables, 1, size, out);
    } else {
        fputs("\"tables\":{},\"error\":", out);
        adv_columns_write_text(out, err->text);
    }
    fputs("}</script>\n", out);
    free(tables);
    return rc;
}

static void write_other_run(FILE *out, const struct adv_page *page,
                            const struct adv_run_result *run)
{
    struct adv_results results = page->open_run(page->context, run->id);
    struct adv_error shown_on_page;

    write_run(out, &(struct adv_page_run){.page = page, .results = &results, .run = run},
              &shown_on_page);
    page->close_run(&results);
}

int adv_write_html(FILE *out, const struct adv_page *page, struct adv_error *err)
{
    const struct adv_results *results = page->chosen;
    const struct adv_table *own = results->table(results->source, ADV_REPORT_RUNS, err);
    struct adv_page_run chosen = {.page = page, .results = results};

    if (!own)
        return -1;
    if (own->count == 0)
        return adv_error_set(err, "the run's description is missing");
    chosen.run = adv_table_row(own, 0);
    fwrite(viewer_head, 1, sizeof viewer_head - 1, out);
    write_index(out, page, chosen.run->id);
    if (write_run(out, &chosen, err) < 0)
        return -1;
    for (size_t i = 0; i < results->all_runs->count; i++) {
        const struct adv_run_result *run = adv_table_row(results->all_runs, i);
        if (run->id != chosen.run->id)
            write_other_run(out, page, run);
    }
    fwrite(viewer_tail, 1, sizeof viewer_tail - 1, out);
    return 0;
}
