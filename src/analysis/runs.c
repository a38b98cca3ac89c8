/* The runs report: the one row that describes a run. */
#include <inttypes.h>
#include <string.h>

#include "analysis/builders.h"
#include "analysis/figures.h"
#include "analysis/notes.h"
#include "analysis/remarks.h"
#include "base/intern.h"

#define ENDINGS_NAMED 3

static const char *describe_endings(const struct adv_remarks *endings)
{
    const struct adv_remark *usual = endings->items;
    struct adv_buffer out = {0};
    const char *text;
    size_t named = 0;

    if (endings->count == 0)
        return NULL;
    for (size_t i = 1, most = (size_t)adv_rankset_size(&usual->ranks); i < endings->count; i++) {
        size_t size = (size_t)adv_rankset_size(&endings->items[i].ranks);
        if (size > most) {
            most = size;
            usual = &endings->items[i];
        }
    }
    adv_buffer_printf(&out, "%s", usual->text);
    for (size_t i = 0; i < endings->count && named < ENDINGS_NAMED; i++) {
        if (&endings->items[i] == usual)
            continue;
        adv_buffer_printf(&out, "; %s on ", endings->items[i].text);
        adv_remark_name_ranks(&endings->items[i], &out);
        named++;
    }
    if (named + 1 < endings->count)
        adv_buffer_printf(&out, "; and %zu more", endings->count - named - 1);
    text = adv_intern(out.bytes);
    adv_buffer_free(&out);
    return text;
}

/* How many single ranks lie evenly apart from ranges[first] on. */
static size_t stride_length(const struct adv_rankset *set, size_t first)
{
    const struct adv_rank_range *at = set->ranges + first;
    size_t length = 0;

    while (first + length < set->count && at[length].first == at[length].last &&
           (length < 2 || at[length].first - at[length - 1].first == at[1].first - at[0].first))
        length++;
    return length;
}

/* A list too long to store is written with strides, and failing that ends in ",...". */
static const char *list_ranks(const struct adv_rankset *set)
{
    const char *text = adv_rankset_text(set);
    struct adv_buffer out = {0};
    size_t i = 0;

    if (!text || strlen(text) <= ADV_MAX_TEXT)
        return text;
    while (i < set->count && out.size < ADV_MAX_TEXT - 64) {
        const struct adv_rank_range *at = &set->ranges[i];
        size_t length = stride_length(set, i);

        adv_buffer_printf(&out, "%s%" PRId64, i ? "," : "", at->first);
        if (length > 2)
            adv_buffer_printf(&out, "-%" PRId64 ":%" PRId64, at[length - 1].first,
                              at[1].first - at->first);
        else if (at->last > at->first)
            adv_buffer_printf(&out, "-%" PRId64, at->last);
        i += length > 2 ? length : 1;
    }
    text = adv_intern_format("%s%s", out.bytes, i < set->count ? ",..." : "");
    adv_buffer_free(&out);
    return text;
}

static void describe_ranks(struct adv_run_result *run, const struct adv_table *ranks)
{
    struct adv_rankset profiled = {0};
    struct adv_remarks endings = {0};
    struct adv_map hosts = {0};
    bool complete = ranks->count > 0;

    for (size_t i = 0; i < ranks->count; i++) {
        const struct adv_rank_row *rank = adv_table_row(ranks, i);

        adv_rankset_add(&profiled, rank->rank, rank->rank);
        adv_remarks_add(&endings, rank->ending ? rank->ending : "unknown", rank->rank);
        if (rank->host)
            adv_map_put(&hosts, (uintptr_t)rank->host, 0);
        complete = complete && rank->complete > 0;
        run->analysis = run->analysis ? run->analysis : rank->analysis;
        run->command = run->command ? run->command : rank->command;
        if (rank->world_size > run->world_size)
            run->world_size = rank->world_size;
        if (rank->sampler && rank->sampler != run->sampler)
            run->sampler = run->sampler ? adv_intern("mixed") : rank->sampler;
    }
    run->status = adv_intern(complete ? "complete" : "partial");
    run->ending = describe_endings(&endings);
    run->profiled_ranks = list_ranks(&profiled);
    run->profiled_count = (int64_t)ranks->count;
    run->host_count = hosts.count ? (int64_t)hosts.count : ADV_NULL;
    adv_rankset_free(&profiled);
    adv_remarks_free(&endings);
    adv_map_free(&hosts);
}

static void sum_ranks(struct adv_run_result *run, const struct adv_table *ranks)
{
    struct adv_series elapsed = {0};
    struct adv_series overhead = {0};
    int64_t whole_stacks = ADV_NULL;
    int64_t start_ms = ADV_NULL;

    for (size_t i = 0; i < ranks->count; i++) {
        const struct adv_rank_row *rank = adv_table_row(ranks, i);

        adv_series_add(&elapsed, adv_figure_seconds(rank->elapsed_ns));
        adv_series_add(&overhead, adv_figure_seconds(rank->overhead_ns));
        run->samples = adv_figure_add(run->samples, rank->samples);
        run->samples_lost = adv_figure_add(run->samples_lost, rank->samples_lost);
        whole_stacks = adv_figure_add(whole_stacks, rank->stacks_complete);
        if (rank->start_unix_ns >= 0 && (start_ms < 0 || rank->start_unix_ns / 1000000 < start_ms))
            start_ms = rank->start_unix_ns / 1000000;
    }
    run->elapsed_s = adv_series_max(&elapsed);
    run->overhead_s = adv_series_mean(&overhead);
    if (whole_stacks >= 0)
        run->stacks_complete = adv_figure_fraction((double)whole_stacks, (double)run->samples);
    if (start_ms >= 0)
        run->start_unix_s = (double)start_ms / 1e3;
}

/* Only one rank asks Slurm for the details, so each column takes the first value that any has. */
static void describe_job(union adv_cell *run, const struct adv_table *jobs)
{
    for (size_t c = 0; c < jobs->schema->width; c++) {
        const struct adv_column *column = &jobs->schema->columns[c];
        int to = adv_schema_find(adv_report_schema(ADV_REPORT_RUNS), column->name);

        for (size_t i = 0; to >= 0 && i < jobs->count && adv_cell_is_null(run[to], column->type);
             i++)
            run[to] = ((const union adv_cell *)adv_table_row(jobs, i))[c];
    }
}

int adv_build_runs(const struct adv_inputs *in, struct adv_table *out, struct adv_error *err)
{
    const struct adv_table *tables = in->run->profile.tables;
    struct adv_run_result *run = adv_table_add(out, NULL);

    (void)err;
    run->id = in->run->id;
    run->writer = in->run->origin.writer;
    describe_ranks(run, &tables[ADV_RANKS]);
    sum_ranks(run, &tables[ADV_RANKS]);
    describe_job(out->cells, &tables[ADV_JOBS]);
    run->notes = adv_notes_text(in, run);
    return 0;
}
