/* The summary as text. The heading and the end are written first, and the two tables share the
 * lines that are left. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/intern.h"
#include "report/grid.h"
#include "report/heading.h"
#include "report/hint.h"
#include "report/names.h"
#include "report/numbers.h"
#include "report/positions.h"
#include "report/writers.h"

#define SCREEN_LINES 24
#define NOTE_LINES 4
#define POSITION_LINES 5
#define MOST_PLACES 8
#define MOST_SITES 4
#define MOST_CALLS_IN_FULL 1000000000
#define LEAST_SHARE 0.005
#define LEAST_NAME_ROOM 18

struct screen {
    const struct adv_run_result *run;
    const struct adv_table *metrics;
    const struct adv_survey_result *places[MOST_PLACES];
    const struct adv_callsite_result *sites[MOST_SITES];
    size_t place_count;
    size_t site_count;
    bool several_programs;
    bool several_ranks;
    int decimals;
};

static double metric(const struct screen *screen, const char *name)
{
    for (size_t i = 0; i < screen->metrics->count; i++) {
        const struct adv_metric_result *row = adv_table_row(screen->metrics, i);
        if (row->metric && strcmp(row->metric, name) == 0)
            return row->value;
    }
    return NAN;
}

static void append_split(struct adv_buffer *out, const struct screen *screen)
{
    double mpi = metric(screen, "mpi_fraction");
    double setup = metric(screen, "mpi_setup_fraction");

    if (!(mpi > 0))
        return;
    adv_buffer_printf(out, "Time   compute %s   MPI %s",
                      adv_number_percent(metric(screen, "compute_fraction"), 0).text,
                      adv_number_percent(mpi - setup, 0).text);
    if (setup > 0)
        adv_buffer_printf(out, "   MPI start and end %s", adv_number_percent(setup, 0).text);
    adv_buffer_printf(out, "\n");
}

static void append_usage(struct adv_buffer *out, const struct screen *screen)
{
    double cpu_s = metric(screen, "cpu_s");
    double blocked_s = metric(screen, "blocked_s");
    double peak_bytes = metric(screen, "peak_rss_bytes");

    if (!isfinite(cpu_s))
        return;
    adv_buffer_printf(out, "%s   CPU %s", screen->several_ranks ? "Rank" : "Used",
                      adv_number_duration(cpu_s).text);
    if (blocked_s > LEAST_SHARE * screen->run->elapsed_s)
        adv_buffer_printf(out, "   blocked %s", adv_number_duration(blocked_s).text);
    if (screen->several_ranks)
        adv_buffer_printf(out, " on average");
    if (peak_bytes > 0)
        adv_buffer_printf(out, "   peak memory %s", adv_number_bytes(peak_bytes).text);
    adv_buffer_printf(out, "\n");
}

static void append_quality(struct adv_buffer *out, const struct screen *screen)
{
    const struct adv_run_result *run = screen->run;
    double overhead = metric(screen, "overhead_fraction");
    struct adv_buffer line = {0};

    if (run->samples <= 0)
        return;
    adv_buffer_printf(&line, "%s sample%s", adv_number_count(run->samples).text,
                      run->samples == 1 ? "" : "s");
    if (run->samples_lost > 0)
        adv_buffer_printf(&line, " and %s lost", adv_number_count(run->samples_lost).text);
    if (run->stacks_complete < 0.99)
        adv_buffer_printf(&line, ", %s with whole stacks",
                          adv_number_percent(run->stacks_complete, 0).text);
    if (isfinite(overhead))
        adv_buffer_printf(&line, ", overhead %s", adv_number_percent(overhead, 1).text);
    adv_buffer_printf(out, "%s.\n", adv_display_cut(line.bytes, ADV_SCREEN_COLUMNS - 1));
    adv_buffer_free(&line);
}

/* Both tables come largest first. */
static void pick_rows(struct screen *screen, const struct adv_table *survey,
                      const struct adv_table *sites, size_t lines)
{
    double longest_s = 0;

    for (size_t i = 0; i < sites->count && screen->site_count < MOST_SITES; i++) {
        const struct adv_callsite_result *site = adv_table_row(sites, i);
        if (site->setup > 0 || (screen->site_count + 1) * 2 + 4 > lines)
            continue;
        screen->sites[screen->site_count++] = site;
        longest_s = site->time_max_s > longest_s ? site->time_max_s : longest_s;
    }
    lines -= screen->site_count ? screen->site_count + 2 : 0;
    for (size_t i = 0; i < survey->count && screen->place_count < MOST_PLACES; i++) {
        const struct adv_survey_result *place = adv_table_row(survey, i);
        if (adv_place_is((const void *)place, "mpi") || !(place->self_s > 0) ||
            (screen->place_count > 0 && place->self_fraction < LEAST_SHARE) ||
            screen->place_count + 3 > lines)
            continue;
        screen->places[screen->place_count++] = place;
        longest_s = place->self_max_s > longest_s ? place->self_max_s : longest_s;
    }
    screen->decimals = adv_number_decimals(longest_s);
}

static const char *program_tag(const struct screen *screen, const char *program)
{
    if (!screen->several_programs)
        return "";
    return adv_intern_format("%s: ", adv_display_fit(adv_name_base(program), 10));
}

static void add_header(struct adv_grid *grid, const struct screen *screen, const char *title,
                       const char *last)
{
    adv_grid_left(grid, title);
    adv_grid_right(grid, screen->several_ranks ? "mean s" : "time s");
    if (screen->several_ranks) {
        adv_grid_right(grid, "max s");
        adv_grid_left(grid, "(rank)");
    }
    adv_grid_right(grid, last);
}

static void add_times(struct adv_grid *grid, const struct screen *screen, double mean_s,
                      double max_s, int64_t max_rank)
{
    adv_grid_right(grid, adv_number_rounded(mean_s, screen->decimals).text);
    if (screen->several_ranks) {
        adv_grid_right(grid, adv_number_rounded(max_s, screen->decimals).text);
        adv_grid_left(grid, adv_intern_format("(%" PRId64 ")", max_rank));
    }
}

static void add_blank_row(struct adv_grid *grid)
{
    for (size_t c = 0; c < grid->columns; c++)
        adv_grid_left(grid, "");
}

static size_t room_after(const char *prefix, size_t room)
{
    size_t taken = adv_display_width(prefix);

    return room > taken ? room - taken : 0;
}

static void add_places(struct adv_grid *grid, const struct screen *screen, size_t room)
{
    add_blank_row(grid);
    add_header(grid, screen, "Loops and functions", "of CPU");
    for (size_t i = 0; i < screen->place_count; i++) {
        const struct adv_survey_result *place = screen->places[i];
        const char *id = place->id < 0 ? "" : adv_intern_format("%" PRId64, place->id);
        const char *prefix = adv_intern_format("%5s  %s", id, program_tag(screen, place->program));
        const char *label = adv_name_label((const void *)place, room_after(prefix, room));

        adv_grid_left(grid, adv_intern_format("%s%s", prefix, label));
        add_times(grid, screen, place->self_s, place->self_max_s, place->self_max_rank);
        adv_grid_right(grid, adv_number_percent(place->self_fraction, 1).text);
    }
}

static void add_sites(struct adv_grid *grid, const struct screen *screen, size_t room)
{
    add_blank_row(grid);
    add_header(grid, screen, "MPI", "calls");
    for (size_t i = 0; i < screen->site_count; i++) {
        const struct adv_callsite_result *site = screen->sites[i];
        const char *prefix = adv_intern_format("  %s", program_tag(screen, site->program));

        adv_grid_left(
            grid, adv_intern_format("%s%s", prefix, adv_name_call(site, room_after(prefix, room))));
        add_times(grid, screen, site->time_s, site->time_max_s, site->time_max_rank);
        adv_grid_right(grid, site->calls < MOST_CALLS_IN_FULL
                                 ? adv_number_count(site->calls).text
                                 : adv_number_rounded((double)site->calls, 0).text);
    }
}

/* One grid, so that both tables line up. Names get the room that the figures leave. */
static void append_tables(struct adv_buffer *out, const struct screen *screen)
{
    struct adv_grid grid = {.columns = screen->several_ranks ? 5 : 3};

    for (size_t room = ADV_SCREEN_COLUMNS; room >= LEAST_NAME_ROOM; room--) {
        adv_grid_free(&grid);
        if (screen->place_count > 0)
            add_places(&grid, screen, room);
        if (screen->site_count > 0)
            add_sites(&grid, screen, room);
        if (adv_grid_width(&grid) <= ADV_SCREEN_COLUMNS)
            break;
    }
    adv_grid_print(&grid, out);
    adv_grid_free(&grid);
}

static size_t count_lines(const struct adv_buffer *text)
{
    size_t lines = 0;

    for (size_t i = 0; i < text->size; i++)
        lines += text->bytes[i] == '\n';
    return lines;
}

int adv_write_screen(FILE *out, const struct adv_results *results, const struct adv_run_result *run,
                     struct adv_error *err)
{
    struct screen screen = {.run = run, .several_ranks = run->profiled_count > 1};
    const struct adv_table *survey = results->table(results->source, ADV_REPORT_SURVEY, err);
    const struct adv_table *sites = results->table(results->source, ADV_REPORT_CALLSITES, err);
    const struct adv_table *ranks = NULL;
    struct adv_buffer top = {0};
    struct adv_buffer bottom = {0};

    screen.metrics = results->table(results->source, ADV_REPORT_SUMMARY, err);
    if (!survey || !sites || !screen.metrics)
        return -1;
    if (!(run->status && strcmp(run->status, "complete") == 0) &&
        !(ranks = results->table(results->source, ADV_REPORT_RANKS, err)))
        return -1;
    screen.several_programs =
        adv_column_varies(survey, "program") || adv_column_varies(sites, "program");
    adv_heading_append(&top, "advmpi", run);
    if (ranks)
        adv_positions_append(&top, ranks, POSITION_LINES);
    if (isfinite(metric(&screen, "cpu_s")) || metric(&screen, "mpi_fraction") > 0)
        adv_buffer_printf(&top, "\n");
    append_split(&top, &screen);
    append_usage(&top, &screen);
    adv_buffer_printf(&bottom, "\n");
    adv_heading_notes(&bottom, run, NOTE_LINES);
    append_quality(&bottom, &screen);
    adv_hint_append(&bottom, results, run);
    pick_rows(&screen, survey, sites, SCREEN_LINES - count_lines(&top) - count_lines(&bottom));
    append_tables(&top, &screen);
    /* In one piece, so that other output to a batch log does not land inside it. */
    adv_buffer_append(&top, bottom.bytes, bottom.size);
    fwrite(top.bytes, 1, top.size, out);
    adv_buffer_free(&top);
    adv_buffer_free(&bottom);
    return 0;
}
