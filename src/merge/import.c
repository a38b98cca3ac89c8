#include "merge/import.h"

#include <stdlib.h>

#include "base/memory.h"
#include "merge/project.h"
#include "profile/results.h"

struct imported {
    struct adv_source source; /* first, so that its functions find the rest */
    struct adv_store *store;
    struct adv_run run;
    struct adv_cursor *cursors[ADV_TABLE_COUNT];
    size_t next_fact[ADV_TABLE_COUNT];
};

static void close_cursors(struct imported *imported)
{
    for (int id = 0; id < ADV_TABLE_COUNT; id++) {
        if (imported->cursors[id])
            adv_cursor_free(imported->cursors[id]);
        imported->cursors[id] = NULL;
        imported->next_fact[id] = 0;
    }
}

static int begin(struct adv_source *source, struct adv_gather *gather, struct adv_run *run,
                 struct adv_error *err)
{
    struct imported *imported = (struct imported *)source;
    const struct adv_table *notes = &imported->run.profile.tables[ADV_NOTES];

    close_cursors(imported);
    for (int id = 0; id < ADV_TABLE_COUNT; id++) {
        if (adv_profile_role(id) == ADV_ROLE_BULK &&
            !(imported->cursors[id] = adv_cursor_new(imported->store, imported->run.id, id, err)))
            return -1;
    }
    for (size_t i = 0; i < notes->count; i++) {
        const struct adv_note_row *note = adv_table_row(notes, i);
        if (note->rank < 0 && note->text)
            adv_profile_note(&run->profile, ADV_NULL, "%s", note->text);
    }
    if (imported->run.origin.writer != run->origin.writer)
        adv_run_set_serial(run);
    adv_gather_define(gather, &imported->run.profile);
    return 0;
}

static void copy_facts(struct imported *imported, enum adv_table_id id, int64_t rank,
                       struct adv_table *rows)
{
    const struct adv_table *all = &imported->run.profile.tables[id];

    for (size_t *next = &imported->next_fact[id]; *next < all->count; ++*next) {
        const union adv_cell *row = adv_table_row(all, *next);
        if (row[0].integer > rank)
            break;
        if (row[0].integer == rank)
            adv_table_add(rows, row);
    }
}

static int add(struct adv_source *source, size_t entry, struct adv_gather *gather,
               struct adv_run *run, struct adv_error *err)
{
    struct imported *imported = (struct imported *)source;
    int64_t rank = source->entries[entry].rank;
    struct adv_profile figures;
    int rc = 0;

    (void)run;
    adv_profile_init(&figures);
    for (int id = 0; rc == 0 && id < ADV_TABLE_COUNT; id++) {
        if (adv_profile_role(id) == ADV_ROLE_FACTS)
            copy_facts(imported, id, rank, &figures.tables[id]);
        else if (imported->cursors[id] &&
                 (adv_cursor_read(imported->cursors[id], rank, &figures.tables[id], err) < 0 ||
                  adv_profile_check_rows(&imported->run.profile, id, &figures.tables[id], err) < 0))
            rc = -1;
    }
    if (rc == 0)
        rc = adv_gather_add(gather, &figures, err);
    adv_profile_free(&figures);
    return rc;
}

static int import_run(struct adv_editor *editor, struct adv_store *store, int64_t id,
                      struct adv_error *err)
{
    struct imported imported = {.source = {.begin = begin, .add = add}, .store = store};
    const struct adv_table *ranks = &imported.run.profile.tables[ADV_RANKS];
    int rc = adv_store_load_run(store, id, &imported.run, err);

    imported.source.launch = imported.run.origin.launch;
    imported.source.entries = adv_alloc(ranks->count, sizeof(struct adv_entry));
    for (size_t i = 0; i < ranks->count; i++) {
        const struct adv_rank_row *rank = adv_table_row(ranks, i);
        imported.source.entries[imported.source.count++] =
            (struct adv_entry){rank->rank, rank->writer, rank->sequence, rank->start_unix_ns};
    }
    if (rc == 0)
        rc = adv_editor_take_files(editor, store, &imported.run, err);
    if (rc == 0)
        rc = adv_editor_add(editor, &imported.source, err);
    close_cursors(&imported);
    free(imported.source.entries);
    adv_profile_free(&imported.run.profile);
    return rc;
}

int adv_import(struct adv_editor *editor, const char *path, size_t *runs, struct adv_error *err)
{
    struct adv_project *project = adv_project_open(path, ADV_PENDING_READ, err);
    int rc = project ? 0 : -1;

    for (*runs = 0; rc == 0 && *runs < adv_project_runs(project)->count; ++*runs) {
        const struct adv_run_result *run = adv_table_row(adv_project_runs(project), *runs);
        rc = import_run(editor, adv_project_store(project, run->id), run->id, err);
    }
    adv_project_close(project);
    return rc < 0 ? adv_error_prefix(err, "cannot import %s", path) : 0;
}
