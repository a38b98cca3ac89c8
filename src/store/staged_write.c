/* Every process takes the same steps, and a vote follows each that can fail on some and not on
 * others. Nothing here calls adv_alloc, whose handler would leave the others waiting. */
#include "store/staged_write.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/hash.h"
#include "store/container.h"
#include "store/dataset.h"
#include "store/parts.h"
#include "store/space.h"
#include "store/staged.h"

enum {
    PARTS = ADV_TABLE_COUNT, /* the list of parts is written like one more table */
    TABLES,
    /* What MPI-IO and HDF5 need for themselves; neither fails cleanly without. */
    SPARE_BYTES = 64 << 20,
    SPARE_DESCRIPTORS = 8,
    MAX_MPI_IO_PATH = 160,
};

struct staging {
    MPI_Comm comm;
    int rank;
    const struct adv_part *parts;
    size_t part_count;
    char temporary[PATH_MAX];
    int directory; /* of the temporary file, once it has an alias; else -1 */
    char alias[MAX_MPI_IO_PATH];
    struct adv_packing packings[TABLES];
    uint64_t own_rows[TABLES];
    uint64_t first_row[TABLES];
    uint64_t all_rows[TABLES];
    char *packed[TABLES];
    struct adv_error err;
};

/* Returns 0 on all processes, or -1 on all with the reason of the first that failed. */
static int vote(struct staging *staging, int rc)
{
    int own = rc < 0 ? staging->rank : INT_MAX;
    int first;

    if (MPI_Allreduce(&own, &first, 1, MPI_INT, MPI_MIN, staging->comm) != MPI_SUCCESS)
        return adv_error_set(&staging->err, "the vote failed");
    if (first == INT_MAX)
        return 0;
    MPI_Bcast(staging->err.text, sizeof staging->err.text, MPI_CHAR, first, staging->comm);
    return -1;
}

/* Agrees on the width of each text and on where each process's rows go. */
static int plan(struct staging *staging)
{
    uint16_t sizes[TABLES][ADV_MAX_COLUMNS];
    MPI_Comm comm = staging->comm;

    for (int t = 0; t < TABLES; t++) {
        adv_packing_init(&staging->packings[t],
                         t == PARTS ? &adv_part_schema : adv_profile_schema(t));
        for (size_t i = 0; t != PARTS && i < staging->part_count; i++) {
            adv_packing_fit(&staging->packings[t], &staging->parts[i].profile.tables[t]);
            staging->own_rows[t] += staging->parts[i].profile.tables[t].count;
        }
        memcpy(sizes[t], staging->packings[t].sizes, sizeof sizes[t]);
    }
    staging->own_rows[PARTS] = staging->part_count;
    if (MPI_Allreduce(MPI_IN_PLACE, sizes, TABLES * ADV_MAX_COLUMNS, MPI_UINT16_T, MPI_MAX, comm) ||
        MPI_Allreduce(staging->own_rows, staging->all_rows, TABLES, MPI_UINT64_T, MPI_SUM, comm) ||
        MPI_Exscan(staging->own_rows, staging->first_row, TABLES, MPI_UINT64_T, MPI_SUM, comm))
        return adv_error_set(&staging->err, "a reduction failed");
    if (staging->rank == 0)
        memset(staging->first_row, 0, sizeof staging->first_row);
    for (int t = 0; t < TABLES; t++)
        memcpy(staging->packings[t].sizes, sizes[t], sizeof sizes[t]);
    return 0;
}

static uint64_t file_size_bound(const struct staging *staging)
{
    uint64_t size = ADV_METADATA_BYTES;

    for (int t = 0; t < TABLES; t++)
        size += staging->all_rows[t] * adv_packing_row_size(&staging->packings[t]);
    return size;
}

static int pack(struct staging *staging)
{
    char *next[TABLES];

    for (int t = 0; t < TABLES; t++) {
        size_t row_size = adv_packing_row_size(&staging->packings[t]);
        next[t] = staging->packed[t] = malloc(staging->own_rows[t] * row_size + 1);
        if (!next[t])
            return adv_error_set(&staging->err, "a process is out of memory");
    }
    for (size_t i = 0; i < staging->part_count; i++) {
        const struct adv_part *part = &staging->parts[i];
        struct adv_part_row row = {.writer = part->writer, .sequence = part->sequence};
        row.checksum = adv_part_checksum_start(&row);
        for (int t = 0; t < ADV_TABLE_COUNT; t++) {
            const struct adv_table *table = &part->profile.tables[t];
            size_t size = table->count * adv_packing_row_size(&staging->packings[t]);
            adv_packing_pack(&staging->packings[t], table->cells, table->count, next[t]);
            row.checksum = adv_part_checksum_add(row.checksum, next[t], size);
            row.rows[t] = (int64_t)table->count;
            next[t] += size;
        }
        /* All of its columns have 64 bits, so the row is packed as it is. */
        next[PARTS] = mempcpy(next[PARTS], &row, sizeof row);
    }
    return 0;
}

static int check_spare_resources(struct staging *staging)
{
    void *spare =
        mmap(NULL, SPARE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int descriptors[SPARE_DESCRIPTORS];
    int count = 0;
    int rc = 0;

    if (spare == MAP_FAILED)
        return adv_error_set(&staging->err, "a process is out of memory");
    munmap(spare, SPARE_BYTES);
    while (count < SPARE_DESCRIPTORS && (descriptors[count] = open("/", O_PATH | O_CLOEXEC)) >= 0)
        count++;
    if (count < SPARE_DESCRIPTORS)
        rc = adv_error_errno(&staging->err, "a process cannot open files");
    while (count > 0)
        close(descriptors[--count]);
    return rc;
}

static int prepare(struct staging *staging, const char *path)
{
    uint64_t token = adv_hash_random();

    if (plan(staging) < 0)
        return -1;
    if (MPI_Bcast(&token, 1, MPI_UINT64_T, 0, staging->comm) != MPI_SUCCESS)
        return adv_error_set(&staging->err, "a broadcast failed");
    if (snprintf(staging->temporary, sizeof staging->temporary, "%s%s%016" PRIx64, path,
                 ADV_STAGED_TEMPORARY, token) >= (int)sizeof staging->temporary)
        return adv_error_set(&staging->err, "the staged file's path is too long");
    if (!staging->parts)
        return adv_error_set(&staging->err, "a process does not have its tables");
    if (adv_space_check_limit(file_size_bound(staging)) < 0)
        return adv_error_errno(&staging->err, "a process may not write that much");
    return pack(staging) < 0 ? -1 : check_spare_resources(staging);
}

static int reserve(struct staging *staging, int fd)
{
    if (adv_space_reserve(fd, 0, file_size_bound(staging)) < 0)
        return adv_error_errno(&staging->err, "cannot reserve space for the staged file");
    return 0;
}

static int create_tables(struct staging *staging, hid_t file)
{
    hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
    hid_t dataset = 0;

    H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
    H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
    for (int t = 0; dataset >= 0 && t < TABLES; t++) {
        if (staging->all_rows[t] == 0 && t != PARTS)
            continue;
        dataset = adv_dataset_create(file, &staging->packings[t], staging->all_rows[t],
                                     staging->all_rows[t], creation, &staging->err);
        adv_container_release(dataset);
    }
    adv_container_release(creation);
    return dataset < 0 ? -1 : 0;
}

/* One process lays the file out. Creating it collectively would truncate it, and so give the
 * reserved space back; this way the collective write allocates nothing. */
static int lay_out(struct staging *staging)
{
    int fd = open(staging->temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    hid_t file = H5I_INVALID_HID;
    hid_t access;
    int rc;

    if (fd < 0)
        return adv_error_errno(&staging->err, "cannot make the staged file");
    access = adv_container_access();
    if (reserve(staging, fd) == 0)
        file = adv_container_create(staging->temporary, access, ADV_STAGED_FORMAT, &staging->err);
    rc = file < 0 || reserve(staging, fd) < 0 ? -1 : create_tables(staging, file);
    if (file >= 0 && H5Fclose(file) < 0 && rc == 0)
        rc = adv_container_error(&staging->err, "a write failed");
    adv_container_release(access);
    /* NFS tells of a full disk only now. */
    if (close(fd) < 0 && rc == 0)
        rc = adv_error_errno(&staging->err, "cannot reserve space for the staged file");
    return rc;
}

/* The name is new and random, so a process that finds it shares the directory with the first. */
static int check_access(struct staging *staging)
{
    struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_len = 1};
    int fd = open(staging->temporary, O_RDWR | O_CLOEXEC);
    int rc = 0;

    if (fd < 0)
        return adv_error_errno(&staging->err, "not all processes see the same directory");
    /* ROMIO aborts the job when a lock fails, and we cannot tell which MPI-IO will run. */
    if (fcntl(fd, F_SETLK, &lock) < 0)
        rc = adv_error_errno(&staging->err, "MPI-IO needs file locks");
    close(fd);
    return rc;
}

/* OMPIO copies the path, and more, into buffers of 256 bytes, and ROMIO takes what is before a
 * colon for the kind of file system. Such paths go through a descriptor of their directory. */
static int name_for_mpi_io(struct staging *staging)
{
    const char *slash = strrchr(staging->temporary, '/');
    const char *name = slash ? slash + 1 : staging->temporary;
    size_t length = strlen(staging->temporary);
    char parent[PATH_MAX];

    if (length < sizeof staging->alias && !strchr(staging->temporary, ':')) {
        memcpy(staging->alias, staging->temporary, length + 1);
        return 0;
    }
    snprintf(parent, sizeof parent, "%.*s.", (int)(name - staging->temporary), staging->temporary);
    staging->directory = open(parent, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (snprintf(staging->alias, sizeof staging->alias, "/proc/self/fd/%d/%s", staging->directory,
                 name) >= (int)sizeof staging->alias ||
        strchr(name, ':') || access(staging->alias, F_OK) < 0)
        return adv_error_set(&staging->err, "MPI-IO cannot take the staged file's name");
    return 0;
}

static int write_table(struct staging *staging, hid_t file, int t)
{
    hid_t transfer = H5Pcreate(H5P_DATASET_XFER);
    hid_t dataset;
    int rc = H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE);

    dataset = H5Dopen2(file, staging->packings[t].schema->name, H5P_DEFAULT);
    if (rc < 0 || dataset < 0)
        rc = adv_container_error(&staging->err, "cannot open a table");
    rc = vote(staging, rc);
    if (rc == 0)
        rc = vote(staging, adv_dataset_write(dataset, staging->first_row[t], staging->own_rows[t],
                                             staging->packed[t], transfer, &staging->err));
    adv_container_release(dataset);
    adv_container_release(transfer);
    return rc;
}

static int write_tables(struct staging *staging)
{
    hid_t access = adv_container_access();
    hid_t file = H5I_INVALID_HID;
    int rc = 0;

    /* One process reads the metadata for all. */
    if (H5Pset_fapl_mpio(access, staging->comm, MPI_INFO_NULL) < 0 ||
        H5Pset_all_coll_metadata_ops(access, true) < 0)
        rc = adv_container_error(&staging->err, "cannot set up MPI-IO");
    rc = vote(staging, rc);
    if (rc == 0) {
        file = H5Fopen(staging->alias, H5F_ACC_RDWR, access);
        rc = vote(staging, file < 0 ? adv_container_error(&staging->err, "MPI-IO failed") : 0);
    }
    adv_container_release(access);
    /* Closing is collective, so it is not tried unless all have the file. */
    if (rc < 0)
        return -1;
    for (int t = 0; rc == 0 && t < TABLES; t++) {
        if (staging->all_rows[t])
            rc = write_table(staging, file, t);
    }
    if (H5Fclose(file) < 0 && rc == 0)
        rc = adv_container_error(&staging->err, "a write failed");
    return vote(staging, rc);
}

/* Files take their error handler from MPI_FILE_NULL, which the program may have made fatal. */
static int write_tables_without_aborting(struct staging *staging)
{
    MPI_Errhandler programs;
    bool saved = MPI_File_get_errhandler(MPI_FILE_NULL, &programs) == MPI_SUCCESS;
    int rc;

    if (saved)
        MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
    rc = write_tables(staging);
    if (saved) {
        MPI_File_set_errhandler(MPI_FILE_NULL, programs);
        MPI_Errhandler_free(&programs);
    }
    return rc;
}

static int stage(struct staging *staging, const char *path)
{
    int rc = 0;

    if (vote(staging, prepare(staging, path)) < 0)
        return -1;
    if (vote(staging, staging->rank == 0 ? lay_out(staging) : 0) < 0 ||
        vote(staging, check_access(staging) < 0 ? -1 : name_for_mpi_io(staging)) < 0 ||
        write_tables_without_aborting(staging) < 0)
        rc = -1;
    if (staging->rank == 0) {
        if (rc == 0 && rename(staging->temporary, path) < 0)
            rc = adv_error_errno(&staging->err, "cannot rename the staged file");
        adv_staged_remove_temporaries(path);
    }
    return vote(staging, rc);
}

/* A program's own HDF5, if its symbols come first, would take some of our calls; and HDF5 aborts
 * when its version is not that of our headers. */
static int check_library(struct staging *staging)
{
    unsigned major = 0, minor = 0, release = 0;
    Dl_info serial, parallel;

    /* Even starting the library needs memory, and it prints at exit if that failed. */
    if (check_spare_resources(staging) < 0)
        return -1;
    if (dladdr((const void *)H5Fopen, &serial) &&
        dladdr((const void *)H5Pset_fapl_mpio, &parallel) && serial.dli_fbase == parallel.dli_fbase)
        H5get_libversion(&major, &minor, &release);
    if (major != H5_VERS_MAJOR || minor != H5_VERS_MINOR || release != H5_VERS_RELEASE)
        return adv_error_set(&staging->err,
                             "the process has another HDF5 than advmpi was built with");
    return 0;
}

int adv_staged_write(MPI_Comm comm, const char *path, const struct adv_part *parts, size_t count,
                     struct adv_error *err)
{
    struct staging staging = {
        .comm = comm, .directory = -1, .parts = parts, .part_count = parts ? count : 0};
    int rc;

    MPI_Comm_rank(comm, &staging.rank);
    rc = vote(&staging, check_library(&staging));
    if (rc == 0) {
        /* The library may be the program's too: its error handler is set aside and put back. */
        H5E_BEGIN_TRY
        {
            rc = stage(&staging, path);
            H5Eclear2(H5E_DEFAULT);
        }
        H5E_END_TRY;
    }
    for (int t = 0; t < TABLES; t++)
        free(staging.packed[t]);
    if (staging.directory >= 0)
        close(staging.directory);
    return rc < 0 ? adv_error_set(err, "%s", staging.err.text) : 0;
}
