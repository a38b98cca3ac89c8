#include "store/store.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/memory.h"
#include "store/container.h"
#include "store/handle.h"

struct adv_store *adv_store_wrap(hid_t file, const char *name, bool writable)
{
    struct adv_store *store;

    if (file < 0)
        return NULL;
    store = adv_alloc(1, sizeof *store);
    store->file = file;
    store->name = adv_strdup(name);
    store->writable = writable;
    store->fd = -1;
    return store;
}

struct adv_store *adv_store_open(const char *path, struct adv_error *err)
{
    hid_t file;

    adv_container_own_library();
    file = adv_container_open(path, H5F_ACC_RDONLY, ADV_PROJECT_FORMAT, err);
    if (file < 0)
        adv_error_prefix(err, "cannot read %s", path);
    return adv_store_wrap(file, path, false);
}

struct adv_store *adv_store_new_in_memory(struct adv_error *err)
{
    char name[64];
    hid_t access;
    hid_t file;

    /* HDF5 tells files in memory apart by name, and first looks for that name on disk. */
    snprintf(name, sizeof name, "/dev/null/%" PRIx64, adv_hash_random());
    adv_container_own_library();
    access = adv_container_access();
    H5Pset_fapl_core(access, 1 << 20, false);
    file = adv_container_create(name, access, ADV_PROJECT_FORMAT, err);
    adv_container_release(access);
    return adv_store_wrap(file, "the project in memory", true);
}

void adv_store_close(struct adv_store *store)
{
    if (!store)
        return;
    adv_container_release(store->file);
    adv_table_free(&store->cached);
    free(store->written);
    free(store->name);
    free(store);
}

void adv_store_progress(const struct adv_store *store)
{
    if (store->on_progress)
        store->on_progress(store->context);
}

int adv_store_read_failed(const struct adv_store *store, enum adv_shelf shelf, int64_t run,
                          struct adv_error *err)
{
    if (shelf == ADV_SHELF_PROJECT)
        return adv_error_prefix(err, "cannot read %s", store->name);
    return adv_error_prefix(err, "cannot read run %" PRId64 " of %s", run, store->name);
}

int adv_store_find_shelf(struct adv_store *store, enum adv_shelf shelf, int64_t run, bool make,
                         hid_t *group, struct adv_error *err)
{
    char id[24];
    const char *names[] = {"runs", id, shelf == ADV_SHELF_DATA ? "data" : "reports"};
    size_t depth = shelf == ADV_SHELF_PROJECT ? 0 : shelf == ADV_SHELF_RUN ? 2 : 3;
    int found = 1;

    snprintf(id, sizeof id, "%" PRId64, run);
    *group = H5Gopen2(store->file, "/", H5P_DEFAULT);
    if (*group < 0)
        return adv_container_error(err, "it is damaged");
    for (size_t i = 0; found > 0 && i < depth; i++) {
        hid_t parent = *group;
        found = adv_container_find(parent, names[i], H5I_GROUP, group, err);
        if (found == 0 && make) {
            *group = adv_container_add_group(parent, names[i], err);
            found = *group < 0 ? -1 : 1;
        }
        adv_container_release(parent);
    }
    return found;
}

int adv_store_find_table(struct adv_store *store, enum adv_shelf shelf, int64_t run,
                         const struct adv_schema *schema, struct adv_dataset *dataset,
                         struct adv_error *err)
{
    hid_t group;
    int found = adv_store_find_shelf(store, shelf, run, false, &group, err);

    *dataset = (struct adv_dataset){0};
    if (found > 0)
        found = adv_dataset_open(dataset, group, schema, err);
    adv_container_release(group);
    return found;
}

int adv_store_read(struct adv_store *store, enum adv_shelf shelf, int64_t run,
                   struct adv_table *table, struct adv_error *err)
{
    struct adv_dataset dataset;
    int found = adv_store_find_table(store, shelf, run, table->schema, &dataset, err);

    table->count = 0;
    if (found > 0 && adv_dataset_read(&dataset, 0, dataset.rows, table, err) < 0) {
        table->count = 0;
        found = -1;
    }
    adv_dataset_close(&dataset);
    adv_store_progress(store);
    return found < 0 ? adv_store_read_failed(store, shelf, run, err) : found;
}

struct id_list {
    int64_t *ids;
    size_t count;
    size_t capacity;
};

static herr_t add_id(hid_t group, const char *name, const H5L_info_t *link, void *context)
{
    struct id_list *list = context;
    size_t digits = strspn(name, "0123456789");

    (void)group, (void)link;
    /* Only names that an ID prints as. */
    if (digits == 0 || digits > 18 || name[digits] || (name[0] == '0' && digits > 1))
        return 0;
    list->ids = adv_grow(list->ids, &list->capacity, list->count + 1, sizeof *list->ids);
    list->ids[list->count++] = strtoll(name, NULL, 10);
    return 0;
}

static int compare_ids(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left;
    int64_t b = *(const int64_t *)right;

    return (a > b) - (a < b);
}

int adv_store_list_runs(struct adv_store *store, int64_t **ids, size_t *count,
                        struct adv_error *err)
{
    struct id_list list = {0};
    hid_t runs;
    int found = adv_container_find(store->file, "runs", H5I_GROUP, &runs, err);

    if (found > 0 && H5Literate(runs, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, add_id, &list) < 0)
        found = adv_container_error(err, "the list of runs is damaged");
    adv_container_release(runs);
    *ids = NULL;
    *count = 0;
    if (found < 0) {
        free(list.ids);
        return adv_store_read_failed(store, ADV_SHELF_PROJECT, 0, err);
    }
    if (list.count)
        qsort(list.ids, list.count, sizeof *list.ids, compare_ids);
    *ids = list.ids;
    *count = list.count;
    return 0;
}
