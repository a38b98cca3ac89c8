#include <fcntl.h>
#include <hdf5.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "tests/unit/runner.h"
#include "tests/unit/store/projects.h"

static const struct adv_table no_rows = {.schema = &test_mixed_schema};

static void write_file(const char *path, const void *bytes, size_t size)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);

    CU_ASSERT(adv_file_write_all(fd, bytes, size) == 0);
    close(fd);
}

static bool refused(const char *path, const char *cause)
{
    struct adv_error err;

    return test_count_runs(path, &no_rows, &err) < 0 && strstr(err.text, path) &&
           strstr(err.text, cause) && !strchr(err.text, '\n');
}

TEST(what_is_no_project_is_refused_and_left_alone)
{
    struct adv_buffer text = {0};

    CU_ASSERT(refused(test_path("missing"), "No such file"));
    CU_ASSERT(refused(test_directory(), "a directory"));
    mkfifo(test_path("fifo"), 0600);
    CU_ASSERT(refused(test_path("fifo"), "not a regular file"));
    CU_ASSERT(test_add_run(test_path("fifo"), &no_rows, NULL) < 0);
    write_file(test_path("empty"), "", 0);
    CU_ASSERT(refused(test_path("empty"), "it is empty"));
    H5Fclose(H5Fcreate(test_path("foreign"), H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT));
    CU_ASSERT(refused(test_path("foreign"), "not an advmpi project"));
    write_file(test_path("text"), "my thesis", 9);
    CU_ASSERT(refused(test_path("text"), "not an HDF5 file"));
    CU_ASSERT(test_add_run(test_path("text"), &no_rows, NULL) < 0);
    CU_ASSERT(adv_file_read(test_path("text"), 99, &text) == 0 && !strcmp(text.bytes, "my thesis"));
    CU_ASSERT(test_count_files() == 4);
    adv_buffer_free(&text);
}

/* A project whose one run lacks its table, open for the test to add one. */
static hid_t open_to_edit(const char *path)
{
    hid_t file;

    unlink(path);
    CU_ASSERT(test_add_run(path, &no_rows, NULL) == 0);
    file = H5Fopen(path, H5F_ACC_RDWR, H5P_DEFAULT);
    CU_ASSERT(H5Ldelete(file, "runs/1/reports/mixed", H5P_DEFAULT) == 0);
    return file;
}

/* Sets the attribute and closes the file. Returns the value that it had. */
static int swap_version(hid_t file, const char *name, int value)
{
    hid_t attribute = H5Aopen(file, name, H5P_DEFAULT);
    int old = -1;

    H5Aread(attribute, H5T_NATIVE_INT, &old);
    H5Awrite(attribute, H5T_NATIVE_INT, &value);
    H5Aclose(attribute);
    H5Fclose(file);
    return old;
}

TEST(a_newer_major_version_is_refused)
{
    swap_version(open_to_edit(test_path("p.h5")), "major", ADV_STORE_MAJOR + 1);
    CU_ASSERT(refused(test_path("p.h5"), "from a newer advmpi"));
    CU_ASSERT(test_add_run(test_path("p.h5"), &no_rows, NULL) < 0);
}

TEST(a_draft_keeps_what_a_newer_minor_version_added)
{
    hid_t file = open_to_edit(test_path("p.h5"));

    H5Gclose(H5Gcreate2(file, "future", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    swap_version(file, "minor", 99);
    CU_ASSERT(test_add_run(test_path("p.h5"), &no_rows, NULL) == 0);
    file = H5Fopen(test_path("p.h5"), H5F_ACC_RDWR, H5P_DEFAULT);
    CU_ASSERT(H5Lexists(file, "future", H5P_DEFAULT) > 0);
    CU_ASSERT(swap_version(file, "minor", 0) == 99);
}

/* Makes a project whose table has one column of integers. Closes creation. */
static const char *craft(const char *column, hsize_t rows, hid_t creation, const int64_t *values)
{
    hid_t file = open_to_edit(test_path("p.h5"));
    hid_t type = H5Tcreate(H5T_COMPOUND, sizeof *values);
    hid_t space = H5Screate_simple(1, &rows, NULL);
    hid_t dataset;

    H5Tinsert(type, column, 0, H5T_NATIVE_INT64);
    if (H5Pget_layout(creation) == H5D_VIRTUAL)
        H5Pset_virtual(creation, space, test_path("other.h5"), "rows", space);
    dataset =
        H5Dcreate2(file, "runs/1/reports/mixed", type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    CU_ASSERT(dataset >= 0);
    if (values)
        H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    H5Dclose(dataset);
    H5Sclose(space);
    H5Tclose(type);
    H5Pclose(creation);
    H5Fclose(file);
    return test_path("p.h5");
}

TEST(a_table_that_claims_rows_it_lacks_is_refused)
{
    hid_t chunked = H5Pcreate(H5P_DATASET_CREATE);

    H5Pset_chunk(chunked, 1, &(hsize_t){1024});
    CU_ASSERT(refused(craft("large", 1ULL << 50, H5Pcopy(chunked), NULL), "does not hold"));
    CU_ASSERT(refused(craft("large", 5000, H5Pcopy(chunked), NULL), "does not hold"));
    CU_ASSERT(refused(craft("large", 1 << 30, H5Pcreate(H5P_DATASET_CREATE), NULL), "not hold"));
    H5Pset_chunk(chunked, 1, &(hsize_t){1 << 28});
    CU_ASSERT(refused(craft("large", 1 << 28, chunked, NULL), "too large"));
}

TEST(nothing_is_read_from_other_files)
{
    hid_t external = H5Pcreate(H5P_DATASET_CREATE);
    hid_t virtual = H5Pcreate(H5P_DATASET_CREATE);
    hid_t file = open_to_edit(test_path("p.h5"));

    H5Lcreate_external(test_path("other.h5"), "rows", file, "runs/1/reports/mixed", H5P_DEFAULT,
                       H5P_DEFAULT);
    H5Fclose(file);
    CU_ASSERT(refused(test_path("p.h5"), "is a link"));
    H5Pset_external(external, test_path("raw"), 0, 8);
    CU_ASSERT(refused(craft("large", 1, external, NULL), "other files"));
    H5Pset_layout(virtual, H5D_VIRTUAL);
    CU_ASSERT(refused(craft("large", 1, virtual, NULL), "other files"));
}

TEST(negative_integers_read_as_null_and_wrong_types_are_refused)
{
    static const int64_t values[] = {-5, 7};
    struct adv_table expected = {.schema = &test_mixed_schema};
    const char *path = craft("small", 2, H5Pcreate(H5P_DATASET_CREATE), values);

    adv_table_add(&expected, NULL);
    ((struct test_mixed_row *)adv_table_add(&expected, NULL))->small = 7;
    CU_ASSERT(test_count_runs(path, &expected, NULL) == 1);
    CU_ASSERT(refused(craft("text", 2, H5Pcreate(H5P_DATASET_CREATE), values), "wrong type"));
    adv_table_free(&expected);
}

static bool survives_damage(const char *path, const struct adv_table *table)
{
    struct adv_buffer bytes = {0};
    bool sound = adv_file_read(path, 1 << 20, &bytes) == 0;
    int refusals = 0;

    for (size_t at = 0; sound && at < bytes.size; at += 1 + test_random(8)) {
        /* HDF5 remembers a file that it could not close by its inode. */
        char *damaged = NULL;
        char bit = (char)(1 << test_random(8));
        struct adv_error err;
        int runs;
        sound = asprintf(&damaged, "%s.%zu", path, at) > 0;
        bytes.bytes[at] ^= bit;
        write_file(damaged, bytes.bytes, bytes.size);
        bytes.bytes[at] ^= bit;
        runs = test_count_runs(damaged, table, &err);
        refusals += runs < 0;
        sound = sound && (runs == 1 || (runs < 0 && strstr(err.text, damaged)));
        write_file(test_path("cut"), bytes.bytes, at);
        sound = sound && test_count_runs(test_path("cut"), table, NULL) < 0;
        free(damaged);
    }
    return sound && refusals > 100;
}

TEST(a_flipped_bit_or_a_cut_never_gives_wrong_rows)
{
    struct adv_table table = test_mixed_table(50);
    int status = -1;

    CU_ASSERT(test_add_run(test_path("p.h5"), &table, NULL) == 0);
    /* In a child, because HDF5 leaks what it has read of a damaged object. */
    if (fork() == 0)
        _exit(!survives_damage(test_path("p.h5"), &table));
    wait(&status);
    CU_ASSERT(status == 0);
    adv_table_free(&table);
}
