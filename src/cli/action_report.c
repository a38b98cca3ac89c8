#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/intern.h"
#include "base/log.h"
#include "cli/actions.h"
#include "cli/output.h"
#include "cli/run_choice.h"
#include "cli/status.h"
#include "merge/project.h"
#include "report/report.h"

static const struct adv_table *table_of_view(void *view, enum adv_report report,
                                             struct adv_error *err)
{
    return adv_view_table(view, report, err);
}

static int write_report(FILE *out, const struct adv_report_request *request,
                        struct adv_project *project, int64_t run, bool just_saved,
                        struct adv_error *err)
{
    struct adv_results results = {
        .table = table_of_view,
        .source = adv_view_new(project, run),
        .all_runs = adv_project_runs(project),
        .project_file = adv_project_file(project),
        .just_saved = just_saved,
    };
    int rc = adv_report_write(out, request, &results, err);

    adv_view_free(results.source);
    return rc;
}

static struct adv_report_request request_of(const struct adv_options *options, const char **filters)
{
    for (size_t i = 0; i < options->filters.count; i++)
        filters[i] = adv_intern_format("%s=%s", options->filters.items[i].column,
                                       options->filters.items[i].value);
    return (struct adv_report_request){
        .report = options->report,
        .format = options->format,
        .csv_delimiter = options->csv_delimiter,
        .limit = options->limit ? options->limit : -1,
        .sort_column = options->sort_asc ? options->sort_asc : options->sort_desc,
        .sort_descending = options->sort_desc != NULL,
        .filters = filters,
        .filter_count = options->filters.count,
        .show_all_columns = options->show_all_columns,
        .show_functions = options->show_functions,
    };
}

static int report(const struct adv_options *options, const struct adv_report_request *request,
                  const struct adv_run_choice *choice, struct adv_error *err)
{
    struct adv_project *project = adv_project_open(options->project_dir, true, err);
    int64_t run = project ? adv_run_choice_find(choice, adv_project_runs(project), err) : -1;
    struct adv_output output;
    int rc = -1;

    if (run >= 0 &&
        adv_output_open(&output, options->report_output, adv_project_file(project), err) == 0) {
        rc = write_report(output.stream, request, project, run, false, err);
        rc = adv_output_close(&output, rc, err);
    }
    adv_project_close(project);
    return rc;
}

int adv_action_report(const struct adv_options *options)
{
    const char *filters[ADV_MAX_FILTERS];
    struct adv_report_request request = request_of(options, filters);
    struct adv_run_choice choice;
    struct adv_error err;
    int status = ADV_STATUS_SUCCESS;

    if (adv_report_check(&request, &err) < 0 ||
        adv_run_choice_parse(&choice, options->run, &err) < 0)
        status = ADV_STATUS_USAGE;
    else if (report(options, &request, &choice, &err) < 0)
        status = ADV_STATUS_FAILURE;
    if (status != ADV_STATUS_SUCCESS)
        adv_log_error("%s", err.text);
    return status;
}

int adv_action_announce(const char *project_dir, const char *launch, struct adv_error *err)
{
    struct adv_report_request request = {.report = ADV_REPORT_SUMMARY, .limit = -1};
    struct adv_project *project = adv_project_open(project_dir, false, err);
    int64_t run = project ? adv_project_find_launch(project, launch) : -1;
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    int rc = project && run < 0 ? adv_error_set(err, "nothing of this run could be saved") : -1;

    if (out && run >= 0)
        rc = write_report(out, &request, project, run, true, err);
    /* In one piece, since other ranks and jobs write to the same log. */
    if (out && fclose(out) == 0)
        adv_file_write_all(STDERR_FILENO, text, size);
    free(text);
    adv_project_close(project);
    return rc;
}
