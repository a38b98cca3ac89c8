#include "report/html_columns.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/map.h"
#include "base/memory.h"
#include "report/numbers.h"
#include "report/unicode.h"

void adv_columns_write_text(FILE *out, const char *text)
{
    struct adv_buffer valid = {0};

    if (!text) {
        fputs("null", out);
        return;
    }
    adv_unicode_repair(&valid, text);
    fputc('"', out);
    for (size_t i = 0; i < valid.size; i++) {
        unsigned char byte = (unsigned char)valid.bytes[i];

        /* Without a "<", nothing can end the script element or open a comment in it. */
        if (byte < ' ' || byte == '<')
            fprintf(out, "\\u%04x", byte);
        else if (byte == '"' || byte == '\\')
            fprintf(out, "\\%c", byte);
        else
            fputc(byte, out);
    }
    fputc('"', out);
    adv_buffer_free(&valid);
}

static union adv_cell cell_at(const struct adv_table *table, size_t row, size_t column)
{
    return ((const union adv_cell *)adv_table_row(table, row))[column];
}

static void write_cell(FILE *out, union adv_cell cell, enum adv_type type)
{
    if (adv_number_is_missing(cell, type))
        fputs("null", out);
    else if (type == ADV_TYPE_TEXT)
        adv_columns_write_text(out, cell.text);
    else if (type == ADV_TYPE_BOOL)
        fputs(cell.integer ? "true" : "false", out);
    else
        fputs(adv_number_exact(cell, type).text, out);
}

/* Texts are interned, so that comparing the bits serves every type. */
static bool rows_agree(const struct adv_table *table, size_t column)
{
    for (size_t row = 1; row < table->count; row++) {
        if (cell_at(table, row, column).integer != cell_at(table, 0, column).integer)
            return false;
    }
    return table->count > 1;
}

static void write_texts(FILE *out, const struct adv_table *table, size_t column)
{
    const char **texts = adv_alloc(table->count, sizeof *texts);
    struct adv_map numbers = {0};
    size_t count = 0;

    fputs("{\"index\":[", out);
    for (size_t row = 0; row < table->count; row++) {
        const char *text = cell_at(table, row, column).text;
        int64_t number = adv_map_get(&numbers, (uintptr_t)text);

        if (number < 0) {
            number = (int64_t)count;
            adv_map_put(&numbers, (uintptr_t)text, number);
            texts[count++] = text;
        }
        fprintf(out, "%s%" PRId64, row ? "," : "", number);
    }
    fputs("],\"texts\":[", out);
    for (size_t i = 0; i < count; i++) {
        fputs(i ? "," : "", out);
        adv_columns_write_text(out, texts[i]);
    }
    fputs("]}", out);
    adv_map_free(&numbers);
    free((void *)texts);
}

static void write_column(FILE *out, const struct adv_table *table, size_t column)
{
    enum adv_type type = table->schema->columns[column].type;

    if (rows_agree(table, column)) {
        fputs("{\"all\":", out);
        write_cell(out, cell_at(table, 0, column), type);
        fputc('}', out);
    } else if (type == ADV_TYPE_TEXT && table->count > 1) {
        write_texts(out, table, column);
    } else {
        fputc('[', out);
        for (size_t row = 0; row < table->count; row++) {
            fputs(row ? "," : "", out);
            write_cell(out, cell_at(table, row, column), type);
        }
        fputc(']', out);
    }
}

void adv_columns_write(FILE *out, const struct adv_table *table, const char *note)
{
    fprintf(out, "{\"count\":%zu,\"note\":", table->count);
    adv_columns_write_text(out, note);
    fputs(",\"columns\":{", out);
    for (size_t column = 0; column < table->schema->width; column++) {
        fprintf(out, "%s\"%s\":", column ? "," : "", table->schema->columns[column].name);
        write_column(out, table, column);
    }
    fputs("}}", out);
}
