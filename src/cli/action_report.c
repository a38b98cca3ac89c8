#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/intern.h"
#include "base/log.h"
#include "cli/actions.h"
#include "cli/output.h"
#include "cli/rank_filter.h"
#include "cli/run_choice.h"
#include "cli/status.h"
#include "merge/project.h"
#include "merge/view.h"
#include "report/report.h"

static const struct adv_table *table_of_view(void *view, enum adv_report report,
                                             struct adv_error *err)
{
    return adv_view_table(view, report, err);
}

/* A report, and the run that it is about. */
struct subject {
    struct adv_report_request request;
    struct adv_run_choice choice;
    struct adv_ranklist *ranks; /* or NULL for all */
    struct adv_project *project;
    const struct adv_run_result *run;
    bool just_saved;
};

static int write_report(FILE *out, const struct subject *subject, struct adv_error *err)
{
    struct adv_view *view =
        adv_view_new(adv_project_store(subject->project, subject->run->id), subject->run->id);
    struct adv_results results = {
        .table = table_of_view,
        .source = view,
        .all_runs = adv_project_runs(subject->project),
        .project_file = adv_project_file(subject->project),
        .just_saved = subject->just_saved,
    };
    int rc = subject->ranks ? adv_rank_filter_apply(view, subject->ranks, err) : 0;

    if (rc == 0)
        rc = adv_report_write(out, &subject->request, &results, err);
    adv_view_free(view);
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

/* Returns the exit status. */
static int report(const struct adv_options *options, struct subject *subject, struct adv_error *err)
{
    struct adv_output output;

    if (adv_report_check(&subject->request, err) < 0 ||
        adv_run_choice_parse(&subject->choice, options->run, err) < 0 ||
        (options->ranks && !(subject->ranks = adv_ranklist_parse(options->ranks, err))))
        return ADV_STATUS_USAGE;
    subject->project = adv_project_open(options->project_dir, ADV_PENDING_MERGE, err);
    if (!subject->project || !(subject->run = adv_run_choice_find(
                                   &subject->choice, adv_project_runs(subject->project), err)))
        return ADV_STATUS_FAILURE;
    if (subject->ranks && adv_ranklist_check(subject->ranks, subject->run->world_size, err) < 0)
        return ADV_STATUS_USAGE;
    if (adv_output_open(&output, options->report_output, adv_project_file(subject->project), err) <
            0 ||
        adv_output_close(&output, write_report(output.stream, subject, err), err) < 0)
        return ADV_STATUS_FAILURE;
    return ADV_STATUS_SUCCESS;
}

int adv_action_report(const struct adv_options *options)
{
    const char *filters[ADV_MAX_FILTERS];
    struct subject subject = {.request = request_of(options, filters)};
    struct adv_error err;
    int status = report(options, &subject, &err);

    if (status != ADV_STATUS_SUCCESS)
        adv_log_error("%s", err.text);
    if (subject.ranks)
        adv_ranklist_free(subject.ranks);
    adv_project_close(subject.project);
    return status;
}

static const struct adv_run_result *find_launch(const struct adv_project *project,
                                                const char *launch, struct adv_error *err)
{
    const struct adv_table *runs = adv_project_runs(project);

    for (size_t i = runs->count; i-- > 0;) {
        const struct adv_run_result *run = adv_table_row(runs, i);
        if (adv_project_launch(project, run->id) == launch)
            return run;
    }
    adv_error_set(err, "nothing of this run could be saved");
    return NULL;
}

int adv_action_announce(const char *project_dir, const char *launch, struct adv_error *err)
{
    struct subject subject = {
        .request = {.report = ADV_REPORT_SUMMARY, .limit = -1},
        .project = adv_project_open(project_dir, ADV_PENDING_IGNORE, err),
        .just_saved = true,
    };
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    int rc = -1;

    if (out && subject.project && (subject.run = find_launch(subject.project, launch, err)))
        rc = write_report(out, &subject, err);
    /* In one piece, since other ranks and jobs write to the same log. */
    if (out && fclose(out) == 0)
        adv_file_write_all(STDERR_FILENO, text, size);
    free(text);
    adv_project_close(subject.project);
    return rc;
}
