#include "store/staged.h"

#include <dirent.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/map.h"
#include "base/memory.h"
#include "store/container.h"
#include "store/dataset.h"
#include "store/parts.h"

struct adv_staged {
    char *path;
    hid_t file;
    struct adv_dataset tables[ADV_TABLE_COUNT];
    struct adv_table parts; /* with each count of rows turned into where the part's rows end */
    struct adv_map by_writer;
};

static int read_parts(struct adv_staged *staged, struct adv_error *err)
{
    struct adv_dataset list;
    int rc = adv_dataset_open(&list, staged->file, &adv_part_schema, err);

    if (rc == 0)
        rc = adv_error_set(err, "it has no list of parts");
    if (rc > 0)
        rc = adv_dataset_read(&list, 0, list.rows, &staged->parts, err);
    adv_dataset_close(&list);
    return rc;
}

static int open_table(struct adv_staged *staged, enum adv_table_id id, struct adv_error *err)
{
    struct adv_dataset *table = &staged->tables[id];
    uint64_t end = 0;

    if (adv_dataset_open(table, staged->file, adv_profile_schema(id), err) < 0)
        return -1;
    for (size_t i = 0; i < staged->parts.count; i++) {
        struct adv_part_row *part = adv_table_row(&staged->parts, i);
        uint64_t rows = part->rows[id] == ADV_NULL ? 0 : (uint64_t)part->rows[id];
        if (rows > table->rows - end)
            return adv_error_set(err, "table %s is shorter than its parts",
                                 adv_profile_schema(id)->name);
        end += rows;
        part->rows[id] = (int64_t)end;
    }
    return 0;
}

struct adv_staged *adv_staged_open(const char *path, struct adv_error *err)
{
    struct adv_staged *staged = adv_alloc(1, sizeof *staged);
    int rc;

    adv_container_own_library();
    staged->path = adv_strdup(path);
    staged->parts.schema = &adv_part_schema;
    staged->file = adv_container_open(path, H5F_ACC_RDONLY, ADV_STAGED_FORMAT, err);
    rc = staged->file < 0 ? -1 : read_parts(staged, err);
    for (int id = 0; rc == 0 && id < ADV_TABLE_COUNT; id++)
        rc = open_table(staged, id, err);
    if (rc < 0) {
        adv_error_prefix(err, "cannot read %s", path);
        adv_staged_close(staged);
        return NULL;
    }
    for (size_t i = 0; i < staged->parts.count; i++) {
        const struct adv_part_row *part = adv_table_row(&staged->parts, i);
        adv_map_put(&staged->by_writer, (uint64_t)part->writer, (int64_t)i);
    }
    return staged;
}

void adv_staged_close(struct adv_staged *staged)
{
    if (!staged)
        return;
    for (int id = 0; id < ADV_TABLE_COUNT; id++)
        adv_dataset_close(&staged->tables[id]);
    adv_container_release(staged->file);
    adv_map_free(&staged->by_writer);
    adv_table_free(&staged->parts);
    free(staged->path);
    free(staged);
}

static const struct adv_part_row *find_part(const struct adv_staged *staged, int64_t writer)
{
    int64_t index = adv_map_get(&staged->by_writer, (uint64_t)writer);

    return index < 0 ? NULL : adv_table_row(&staged->parts, (size_t)index);
}

int64_t adv_staged_sequence(const struct adv_staged *staged, int64_t writer)
{
    const struct adv_part_row *part = find_part(staged, writer);

    return part && part->sequence > 0 ? part->sequence : 0;
}

static int read_part(struct adv_staged *staged, const struct adv_part_row *part,
                     struct adv_profile *profile, struct adv_error *err)
{
    bool is_first = part == adv_table_row(&staged->parts, 0);
    int64_t checksum = adv_part_checksum_start(part);

    for (int id = 0; id < ADV_TABLE_COUNT; id++) {
        struct adv_dataset *table = &staged->tables[id];
        uint64_t end = (uint64_t)part->rows[id];
        profile->tables[id].count = 0;
        for (uint64_t row = is_first ? 0 : (uint64_t)part[-1].rows[id]; row < end;) {
            size_t count = end - row;
            const char *bytes = adv_dataset_peek(table, row, &count, err);
            if (!bytes || adv_dataset_read(table, row, count, &profile->tables[id], err) < 0)
                return -1;
            checksum = adv_part_checksum_add(checksum, bytes, count * table->row_size);
            row += count;
        }
    }
    return checksum == part->checksum ? 0 : adv_error_set(err, "a part fails its checksum");
}

int adv_staged_read(struct adv_staged *staged, int64_t writer, struct adv_profile *profile,
                    struct adv_error *err)
{
    const struct adv_part_row *part = find_part(staged, writer);

    if (!part)
        return adv_error_set(err, "%s has no part by writer %" PRId64, staged->path, writer);
    if (read_part(staged, part, profile, err) == 0)
        return 0;
    adv_profile_free(profile);
    return adv_error_prefix(err, "cannot read %s", staged->path);
}

void adv_staged_remove_temporaries(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    size_t length = strlen(name);
    char parent[PATH_MAX];
    DIR *directory;

    snprintf(parent, sizeof parent, "%.*s.", (int)(name - path), path);
    directory = opendir(parent);
    if (!directory)
        return;
    /* Open MPI names its lock files by adding to the name of the file. */
    for (const struct dirent *entry; (entry = readdir(directory));) {
        if (strncmp(entry->d_name, name, length) == 0 &&
            strncmp(entry->d_name + length, ADV_STAGED_TEMPORARY, strlen(ADV_STAGED_TEMPORARY)) ==
                0)
            unlinkat(dirfd(directory), entry->d_name, 0);
    }
    closedir(directory);
}
