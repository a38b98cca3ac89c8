/* The project file: plain HDF5 tables, in groups.
 *
 *     /                   attributes format ("advmpi"), major and minor
 *     /place_ids          any table of the whole project
 *     /runs/ID/origin
 *     /runs/ID/data/      the tables of struct adv_profile
 *     /runs/ID/reports/   results that the merge worked out
 *
 * A table is one compound dataset, named as its schema. Columns are matched by name: one that the
 * file lacks reads as null, and one that the schema lacks is ignored. */
#ifndef ADV_STORE_STORE_H
#define ADV_STORE_STORE_H

#include "profile/run.h"

#define ADV_STORE_MAJOR 1
#define ADV_STORE_MINOR 0

struct adv_store;

/* For reading. Says plainly when path is no HDF5 file, no project, damaged, or too new. */
struct adv_store *adv_store_open(const char *path, struct adv_error *err);
/* An empty project that can be written and lives in memory alone. */
struct adv_store *adv_store_new_in_memory(struct adv_error *err);
void adv_store_close(struct adv_store *store);

/* What is written from now on is compressed harder, which takes longer. */
void adv_store_pack(struct adv_store *store);

/* Where a table lies: in the project as a whole (run is then ignored), or in a part of a run. */
enum adv_shelf { ADV_SHELF_PROJECT, ADV_SHELF_RUN, ADV_SHELF_DATA, ADV_SHELF_REPORTS };

/* The IDs of the runs, ascending. The caller frees *ids. */
int adv_store_list_runs(struct adv_store *store, int64_t **ids, size_t *count,
                        struct adv_error *err);

/* Replaces table's rows. Returns 1, or 0 with no rows if the file has no such table, or -1. */
int adv_store_read(struct adv_store *store, enum adv_shelf shelf, int64_t run,
                   struct adv_table *table, struct adv_error *err);

/* Makes or replaces the table, and the groups above it. */
int adv_store_write(struct adv_store *store, enum adv_shelf shelf, int64_t run,
                    const struct adv_table *table, struct adv_error *err);

int adv_store_remove_run(struct adv_store *store, int64_t run, struct adv_error *err);

/* A table without text that is too long for memory, written or read a piece at a time. Both buffer,
 * so that small pieces are cheap. */
struct adv_appender;

struct adv_appender *adv_appender_new(struct adv_store *store, int64_t run, enum adv_table_id id,
                                      struct adv_error *err);
int adv_appender_add(struct adv_appender *appender, const struct adv_table *rows,
                     struct adv_error *err);
/* Writes what is left, and frees the appender whatever the result. Accepts NULL. */
int adv_appender_finish(struct adv_appender *appender, struct adv_error *err);

struct adv_cursor;

struct adv_cursor *adv_cursor_new(struct adv_store *store, int64_t run, enum adv_table_id id,
                                  struct adv_error *err);
/* Replaces rows with those of rank, unchecked. Ranks are asked for in ascending order. */
int adv_cursor_read(struct adv_cursor *cursor, int64_t rank, struct adv_table *rows,
                    struct adv_error *err);
void adv_cursor_free(struct adv_cursor *cursor);

/* Reads a run's origin and all but its bulk tables, which adv_run_scan then takes from store. The
 * caller frees run->profile, also after a failure. */
int adv_store_load_run(struct adv_store *store, int64_t id, struct adv_run *run,
                       struct adv_error *err);

/* Writes a run's origin and all but its bulk tables. */
int adv_store_save_run(struct adv_store *store, const struct adv_run *run, struct adv_error *err);

/* Returns 0 also if from has no such table. */
int adv_store_copy_table(struct adv_store *from, struct adv_store *into, enum adv_shelf shelf,
                         int64_t run, const struct adv_schema *schema, struct adv_error *err);

/* Writes the bulk tables of a run that was loaded from another store. */
int adv_store_copy_bulk(struct adv_store *store, const struct adv_run *run, struct adv_error *err);

#endif
