#include "store/cache.h"

#include <inttypes.h>
#include <string.h>

#include "base/hash.h"
#include "base/intern.h"
#include "store/container.h"
#include "store/handle.h"

enum { CHUNK_BYTES = 1 << 20 };

ADV_SCHEMA(adv_cached_schema, "cached_files", ADV_CACHED_COLUMNS);

void adv_cache_borrow(struct adv_store *store, struct adv_store *lender)
{
    store->lender = lender;
}

const struct adv_table *adv_cache_list(struct adv_store *store, struct adv_error *err)
{
    store = store->lender ? store->lender : store;
    if (!store->cached.schema) {
        struct adv_table files = {.schema = &adv_cached_schema};
        if (adv_store_read(store, ADV_SHELF_PROJECT, 0, &files, err) < 0) {
            adv_table_free(&files);
            return NULL;
        }
        store->cached = files;
    }
    return &store->cached;
}

bool adv_cache_has(struct adv_store *store, const struct adv_cached_row *row)
{
    const struct adv_table *files = adv_cache_list(store, NULL);

    for (size_t i = 0; files && i < files->count; i++) {
        const struct adv_cached_row *held = adv_table_row(files, i);
        if (held->kind == row->kind && held->owner == row->owner && held->path == row->path)
            return true;
    }
    return false;
}

static const char *digest_of(const char *bytes, size_t size)
{
    return adv_intern_format("%016" PRIx64 "-%zu", adv_hash_bytes(0, bytes, size), size);
}

/* As a table of rows of one byte, so that all the checks on tables apply. */
static int read_bytes(hid_t group, const struct adv_cached_row *row, struct adv_buffer *out,
                      struct adv_error *err)
{
    struct adv_schema schema = {.name = row->contents};
    struct adv_dataset dataset;
    int rc = adv_dataset_open(&dataset, group, &schema, err);

    if (rc == 0 || (rc > 0 && (dataset.row_size != 1 || dataset.rows != (uint64_t)row->bytes)))
        rc = adv_error_set(err, "its bytes are missing");
    for (uint64_t done = 0; rc > 0 && done < dataset.rows;) {
        size_t count = SIZE_MAX;
        const char *bytes = adv_dataset_peek(&dataset, done, &count, err);
        if (bytes)
            adv_buffer_append(out, bytes, count);
        else
            rc = -1;
        done += count;
    }
    adv_dataset_close(&dataset);
    return rc;
}

int adv_cache_read(struct adv_store *store, const struct adv_cached_row *row,
                   struct adv_buffer *out, struct adv_error *err)
{
    hid_t group = H5I_INVALID_HID;
    int rc = 0;

    store = store->lender ? store->lender : store;
    if (row->bytes == 0)
        return 0;
    if (row->path && row->contents && !strchr(row->contents, '/') &&
        row->bytes <= ADV_MAX_CACHED_BYTES)
        rc = adv_container_find(store->file, "files", H5I_GROUP, &group, err);
    if (rc >= 0)
        rc = rc ? read_bytes(group, row, out, err) : adv_error_set(err, "its bytes are missing");
    adv_container_release(group);
    adv_store_progress(store);
    if (rc < 0)
        return adv_error_prefix(err, "cannot read the copy of %s in %s",
                                row->path ? row->path : "a file", store->name);
    return 0;
}

static int write_bytes(struct adv_store *store, hid_t group, const char *name,
                       const struct adv_buffer *bytes, struct adv_error *err)
{
    hsize_t size = bytes->size;
    hid_t space = H5Screate_simple(1, &size, NULL);
    hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
    hid_t id;
    int rc = 0;

    H5Pset_obj_track_times(creation, false);
    H5Pset_chunk(creation, 1, &(hsize_t){size < CHUNK_BYTES ? size : CHUNK_BYTES});
    H5Pset_deflate(creation, adv_store_deflate_level(store));
    H5Pset_fletcher32(creation);
    id = H5Dcreate2(group, name, H5T_NATIVE_UCHAR, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    if (id < 0)
        rc = adv_container_error(err, "a write failed");
    for (hsize_t done = 0; rc == 0 && done < size; done += CHUNK_BYTES) {
        hsize_t count = size - done < CHUNK_BYTES ? size - done : CHUNK_BYTES;
        if (adv_store_reserve(store, CHUNK_BYTES, err) < 0 ||
            adv_dataset_write(id, done, count, bytes->bytes + done, H5P_DEFAULT, err) < 0)
            rc = -1;
    }
    adv_container_release(id);
    adv_container_release(creation);
    adv_container_release(space);
    return rc;
}

static int write_once(struct adv_store *store, const char *name, const struct adv_buffer *bytes,
                      struct adv_error *err)
{
    hid_t group;
    int rc = adv_container_find(store->file, "files", H5I_GROUP, &group, err);

    if (rc == 0 && (group = adv_container_add_group(store->file, "files", err)) < 0)
        rc = -1;
    if (rc >= 0 && H5Lexists(group, name, H5P_DEFAULT) <= 0)
        rc = write_bytes(store, group, name, bytes, err);
    adv_container_release(group);
    return rc;
}

int adv_cache_add(struct adv_store *store, struct adv_cached_row row,
                  const struct adv_buffer *bytes, struct adv_error *err)
{
    struct adv_error *failure = &store->failure;

    if (!adv_cache_list(store, err))
        return -1;
    row.bytes = (int64_t)bytes->size;
    row.contents = bytes->size ? digest_of(bytes->bytes, bytes->size) : NULL;
    if (failure->text[0] || adv_store_reserve(store, 0, failure) < 0 ||
        (row.contents && write_once(store, row.contents, bytes, failure) < 0))
        return adv_error_set(err, "cannot write %s: %s", store->name, failure->text);
    adv_table_add(&store->cached, &row);
    return 0;
}

int adv_cache_finish(struct adv_store *store, struct adv_error *err)
{
    return store->cached.count ? adv_store_write(store, ADV_SHELF_PROJECT, 0, &store->cached, err)
                               : 0;
}
