/* The survey and the top-down tree in the CSV layout that scripts for Intel Advisor read. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/intern.h"
#include "base/memory.h"
#include "report/names.h"
#include "report/numbers.h"
#include "report/unicode.h"
#include "report/writers.h"

enum column {
    ID,
    NAME,
    TOTAL_TIME,
    SELF_TIME,
    TYPE,
    WHY_NOT,
    ISA,
    GAIN, /* this and the next come from Intel's compilers, and stay empty */
    TRANSFORMATIONS,
    SOURCE,
    MODULE,
    VECTOR_LENGTH, /* from here on, a column that no row has is left out */
    DATA_TYPES,
    COLUMNS,
};

struct line {
    const char *cells[COLUMNS]; /* NULL is empty */
};

static const struct line headers = {{
    [ID] = "ID",
    [NAME] = "Function Call Sites and Loops",
    [TOTAL_TIME] = "Total Time",
    [SELF_TIME] = "Self Time",
    [TYPE] = "Type",
    [WHY_NOT] = "Why No Vectorization",
    [ISA] = "Vector ISA",
    [GAIN] = "Compiler Estimated Gain",
    [TRANSFORMATIONS] = "Transformations",
    [SOURCE] = "Source Location",
    [MODULE] = "Module",
    [VECTOR_LENGTH] = "Vector Length",
    [DATA_TYPES] = "Data Types",
}};

static const char *time_cell(double seconds)
{
    if (adv_number_is_missing((union adv_cell){.real = seconds}, ADV_TYPE_REAL))
        return NULL;
    return adv_intern_format("%ss", adv_number_fixed(seconds, 3).text);
}

static void describe_place(struct line *line, const struct adv_place_result *place)
{
    const char *name = adv_name_place(place, ADV_ANY_WIDTH);

    if (place->id >= 0)
        line->cells[ID] = adv_intern_format("%" PRId64, place->id);
    if (place->file && place->line >= 0)
        line->cells[SOURCE] =
            adv_intern_format("%s:%" PRId64, adv_name_base(place->file), place->line);
    line->cells[MODULE] = place->module;
    if (!adv_place_is(place, "loop")) {
        line->cells[NAME] = name;
        line->cells[TYPE] = "Function";
    } else if (line->cells[SOURCE]) {
        line->cells[NAME] = adv_intern_format("[loop in %s at %s]", name, line->cells[SOURCE]);
    } else {
        line->cells[NAME] = adv_intern_format("[loop in %s]", name);
    }
}

/* Elements in a vector, if the loop has one type of them, whose name ends in its bits. */
static const char *vector_length(const struct adv_survey_result *loop)
{
    const char *types = loop->data_types ? loop->data_types : "";
    char *end;
    long bits = strtol(types + strcspn(types, "0123456789"), &end, 10);

    if (*end || bits <= 0 || loop->vector_bits < bits)
        return NULL;
    return adv_intern_format("%" PRId64, loop->vector_bits / bits);
}

static void describe_loop(struct line *line, const struct adv_survey_result *loop)
{
    line->cells[DATA_TYPES] = loop->data_types;
    if (loop->vectorized > 0) {
        line->cells[TYPE] = "Vectorized (Body)";
        line->cells[ISA] = loop->isa;
        line->cells[VECTOR_LENGTH] = vector_length(loop);
    } else if (loop->vectorized == 0) {
        line->cells[TYPE] = "Scalar";
        line->cells[WHY_NOT] = loop->obstacles;
    }
}

static struct line *make_lines(const struct adv_selection *rows, const struct adv_table *survey)
{
    struct line *lines = adv_alloc(rows->count, sizeof *lines);
    int total = adv_schema_find(rows->table->schema, "total_s");
    int self = adv_schema_find(rows->table->schema, "self_s");
    struct adv_map survey_rows = {0};

    for (size_t i = survey->count; i-- > 0;) {
        const struct adv_survey_result *row = adv_table_row(survey, i);
        adv_map_put(&survey_rows, (uint64_t)row->id, (int64_t)i);
    }
    for (size_t i = 0; i < rows->count; i++) {
        const union adv_cell *row = adv_selection_row(rows, i);
        const struct adv_place_result *place = (const void *)row;
        int64_t at = rows->table->schema == survey->schema
                         ? (int64_t)rows->rows[i]
                         : adv_map_get(&survey_rows, (uint64_t)place->id);

        describe_place(&lines[i], place);
        lines[i].cells[TOTAL_TIME] = time_cell(row[total].real);
        lines[i].cells[SELF_TIME] = time_cell(row[self].real);
        if (at >= 0 && adv_place_is(place, "loop"))
            describe_loop(&lines[i], adv_table_row(survey, (size_t)at));
    }
    adv_map_free(&survey_rows);
    return lines;
}

static void write_cell(FILE *out, const char *text)
{
    struct adv_buffer repaired = {0};

    adv_unicode_repair(&repaired, text);
    fputs(adv_csv_looks_like_formula(text) ? "\"'" : "\"", out);
    for (size_t i = 0; i < repaired.size; i++) {
        if (repaired.bytes[i] == '"')
            fputc('"', out);
        fputc(repaired.bytes[i], out);
    }
    fputc('"', out);
    adv_buffer_free(&repaired);
}

static void write_line(FILE *out, const struct line *line, const bool *measured, char delimiter)
{
    for (int column = 0; column < COLUMNS; column++) {
        if (column >= VECTOR_LENGTH && !measured[column])
            continue;
        if (column > 0)
            fputc(delimiter, out);
        write_cell(out, line->cells[column] ? line->cells[column] : "");
    }
    fputc('\n', out);
}

void adv_write_advisor_csv(FILE *out, const struct adv_selection *rows,
                           const struct adv_table *survey, char delimiter)
{
    struct line *lines = make_lines(rows, survey);
    bool measured[COLUMNS] = {0};

    if (!delimiter)
        delimiter = ',';
    for (size_t i = 0; i < rows->count; i++) {
        for (int column = 0; column < COLUMNS; column++)
            measured[column] |= lines[i].cells[column] != NULL;
    }
    fprintf(out, "sep=%c\n\n\"" PACKAGE_STRING "\"\n", delimiter);
    fprintf(out, "\"Survey Data version=1.1.0\"%c\"delimiter=%c\"\n\n", delimiter, delimiter);
    write_line(out, &headers, measured, delimiter);
    for (size_t i = 0; i < rows->count; i++)
        write_line(out, &lines[i], measured, delimiter);
    free(lines);
}
