/* Tables: the one shape that measurements, results and reports all have. A list of columns makes
 * the row's struct and its schema, and the schema drives the journal, HDF5, CSV and JSON:
 *
 *     #define ADV_PEER_COLUMNS(X) X(SMALL, rank, "who") X(TEXT, host, "where")
 *     ADV_ROW(adv_peer_row, ADV_PEER_COLUMNS);                   in a header
 *     ADV_SCHEMA(adv_peer_schema, "peers", ADV_PEER_COLUMNS);    in one source file
 *
 * Stored lists only ever grow at their end. */
#ifndef ADV_PROFILE_TABLE_H
#define ADV_PROFILE_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Null is ADV_NULL for the integer types (no figure is negative), NaN for REAL, NULL for TEXT. */
enum adv_type {
    ADV_TYPE_INT,
    ADV_TYPE_SMALL, /* stored in 32 bits */
    ADV_TYPE_BOOL,
    ADV_TYPE_REF, /* a row number in another table of the same run; stored in 32 bits */
    ADV_TYPE_REAL,
    ADV_TYPE_TEXT, /* interned */
};

#define ADV_NULL INT64_C(-1)

/* Longer texts are cut when they are stored. */
#define ADV_MAX_TEXT 4095

/* A row is an array of cells, one per column, whichever struct it is read through. */
union __attribute__((may_alias)) adv_cell {
    int64_t integer;
    double real;
    const char *text;
};

struct adv_column {
    const char *name;
    const char *meaning;
    enum adv_type type;
    int target; /* of a REF: an enum adv_table_id */
};

struct adv_schema {
    const char *name;
    const struct adv_column *columns;
    size_t width; /* in columns */
};

#define ADV_CTYPE_INT int64_t
#define ADV_CTYPE_SMALL int64_t
#define ADV_CTYPE_BOOL int64_t
#define ADV_CTYPE_REF(target) int64_t
#define ADV_CTYPE_REAL double
#define ADV_CTYPE_TEXT const char *
#define ADV_FIELD(type, name, meaning) ADV_CTYPE_##type name;
#define ADV_ROW(tag, COLUMNS) \
    struct tag { \
        COLUMNS(ADV_FIELD) \
    }

#define ADV_DESCRIBE_INT ADV_TYPE_INT, 0
#define ADV_DESCRIBE_SMALL ADV_TYPE_SMALL, 0
#define ADV_DESCRIBE_BOOL ADV_TYPE_BOOL, 0
#define ADV_DESCRIBE_REF(target) ADV_TYPE_REF, target
#define ADV_DESCRIBE_REAL ADV_TYPE_REAL, 0
#define ADV_DESCRIBE_TEXT ADV_TYPE_TEXT, 0
#define ADV_DESCRIBE(type, name, meaning) {#name, meaning, ADV_DESCRIBE_##type},
#define ADV_SCHEMA(variable, name, COLUMNS) \
    static const struct adv_column variable##_columns[] = {COLUMNS(ADV_DESCRIBE)}; \
    const struct adv_schema variable = {name, variable##_columns, \
                                        sizeof variable##_columns / sizeof(struct adv_column)}

/* The column's number, or -1. */
int adv_schema_find(const struct adv_schema *schema, const char *name);

union adv_cell adv_cell_null(enum adv_type type);
bool adv_cell_is_null(union adv_cell cell, enum adv_type type);

/* {&schema} is an empty table. Adding rows moves them. */
struct adv_table {
    const struct adv_schema *schema;
    union adv_cell *cells;
    size_t count;
    size_t capacity;
};

static inline void *adv_table_row(const struct adv_table *table, size_t index)
{
    return table->cells + index * table->schema->width;
}

static inline size_t adv_table_row_size(const struct adv_table *table)
{
    return table->schema->width * sizeof(union adv_cell);
}

/* Appends a copy of row, which must not lie in the table, or of nulls if it is NULL. */
void *adv_table_add(struct adv_table *table, const void *row);

/* Drops rows from the end, or appends rows of nulls. */
void adv_table_resize(struct adv_table *table, size_t count);

/* to has the same schema. */
void adv_table_copy(struct adv_table *to, const struct adv_table *from);

/* Leaves an empty table. */
void adv_table_free(struct adv_table *table);

#endif
