#include "store/container.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/store.h"

/* Up to this many links lie in a group's own header, which saves a heap and a B-tree. */
enum { COMPACT_LINKS = 64 };

void adv_container_own_library(void)
{
    /* HDF5's exit handler prints, or crashes, after a file that failed to open or close. */
    H5dont_atexit();
    /* The variable would override the access list. */
    unsetenv("HDF5_USE_FILE_LOCKING");
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    H5PLset_loading_state(0);
}

static herr_t take_innermost(unsigned depth, const H5E_error2_t *entry, void *cause)
{
    const char *number = entry->desc ? strstr(entry->desc, "errno = ") : NULL;

    /* HDF5 buries a system error in a dump of the call's arguments. */
    if (depth == 0 && number)
        adv_error_set(cause, "%s", strerror((int)strtol(strchr(number, '=') + 1, NULL, 10)));
    else if (depth == 0 && entry->desc)
        adv_error_set(cause, "%.*s", (int)strcspn(entry->desc, "\n"), entry->desc);
    return 0;
}

int adv_container_error(struct adv_error *err, const char *format, ...)
{
    struct adv_error cause = {"HDF5 gave no reason"};
    char text[sizeof cause.text];
    va_list args;

    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take_innermost, &cause);
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    return adv_error_set(err, "%s: %s", text, cause.text);
}

void adv_container_release(hid_t id)
{
    if (id >= 0)
        H5Idec_ref(id);
}

hid_t adv_container_access(void)
{
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);

    H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110);
    H5Pset_file_locking(access, false, true);
    /* Chunks are read and written whole, and a cache would put off a write's failure. */
    H5Pset_cache(access, 0, 1, 0, 1.0);
    return access;
}

static int put_attribute(hid_t file, const char *name, hid_t type, const void *value,
                         struct adv_error *err)
{
    hid_t space = H5Screate(H5S_SCALAR);
    hid_t attribute = H5Acreate2(file, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    int rc = 0;

    if (attribute < 0 || H5Awrite(attribute, type, value) < 0)
        rc = adv_container_error(err, "cannot write the attribute %s", name);
    adv_container_release(attribute);
    adv_container_release(space);
    return rc;
}

static hid_t text_type(size_t size)
{
    hid_t type = H5Tcopy(H5T_C_S1);

    H5Tset_size(type, size);
    return type;
}

hid_t adv_container_create(const char *path, hid_t access, const char *format,
                           struct adv_error *err)
{
    hid_t text = text_type(strlen(format) + 1);
    hid_t creation = H5Pcreate(H5P_FILE_CREATE);
    hid_t file;

    H5Pset_obj_track_times(creation, false);
    H5Pset_link_phase_change(creation, COMPACT_LINKS, COMPACT_LINKS);
    file = H5Fcreate(path, H5F_ACC_TRUNC, creation, access);
    if (file < 0) {
        adv_container_error(err, "cannot make an HDF5 file");
    } else if (put_attribute(file, "format", text, format, err) < 0 ||
               put_attribute(file, "major", H5T_NATIVE_INT, &(int){ADV_STORE_MAJOR}, err) < 0 ||
               put_attribute(file, "minor", H5T_NATIVE_INT, &(int){ADV_STORE_MINOR}, err) < 0) {
        H5Fclose(file);
        file = H5I_INVALID_HID;
    }
    adv_container_release(creation);
    adv_container_release(text);
    return file;
}

/* Leaves value alone unless the attribute is one value that converts to type. */
static void get_attribute(hid_t file, const char *name, hid_t type, void *value)
{
    hid_t attribute = H5Aopen(file, name, H5P_DEFAULT);
    hid_t space = H5Aget_space(attribute);

    if (H5Sget_simple_extent_npoints(space) == 1)
        H5Aread(attribute, type, value);
    adv_container_release(space);
    adv_container_release(attribute);
}

static int check_mark(hid_t file, const char *format, struct adv_error *err)
{
    char found[32] = "";
    int major = 0;
    hid_t text;

    if (H5Aexists(file, "format") < 0)
        return adv_container_error(err, "it is damaged");
    text = text_type(sizeof found);
    get_attribute(file, "format", text, found);
    get_attribute(file, "major", H5T_NATIVE_INT, &major);
    adv_container_release(text);
    if (strcmp(found, format) != 0 || major < 1)
        return adv_error_set(err, "it is an HDF5 file, but not an advmpi %s",
                             strcmp(format, ADV_PROJECT_FORMAT) == 0 ? "project" : "staged file");
    if (major > ADV_STORE_MAJOR)
        return adv_error_set(err, "it has format %d, from a newer advmpi; this one reads format %d",
                             major, ADV_STORE_MAJOR);
    return 0;
}

/* HDF5 would wait for ever on a FIFO, and its words for the other cases say little. */
static int check_kind(const char *path, struct adv_error *err)
{
    char signature[8] = "";
    struct stat status;
    ssize_t got;
    int fd;

    if (stat(path, &status) < 0)
        return adv_error_set(err, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return adv_error_set(err, "it is %s",
                             S_ISDIR(status.st_mode) ? "a directory" : "not a regular file");
    fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return adv_error_set(err, "%s", strerror(errno));
    got = read(fd, signature, sizeof signature);
    if (got <= 0)
        adv_error_set(err, "%s", got < 0 ? strerror(errno) : "it is empty");
    close(fd);
    if (got > 0 && memcmp(signature, "\211HDF\r\n\032\n", sizeof signature) != 0)
        return adv_error_set(err, "it is not an HDF5 file");
    return got > 0 ? 0 : -1;
}

hid_t adv_container_open(const char *path, unsigned mode, const char *format, struct adv_error *err)
{
    hid_t access;
    hid_t file;

    if (check_kind(path, err) < 0)
        return H5I_INVALID_HID;
    access = adv_container_access();
    file = H5Fopen(path, mode, access);
    if (file < 0) {
        adv_container_error(err, "it is damaged");
    } else if (check_mark(file, format, err) < 0) {
        H5Fclose(file);
        file = H5I_INVALID_HID;
    }
    adv_container_release(access);
    return file;
}

int adv_container_find(hid_t parent, const char *name, H5I_type_t kind, hid_t *member,
                       struct adv_error *err)
{
    htri_t exists = H5Lexists(parent, name, H5P_DEFAULT);
    H5L_info_t link;

    *member = H5I_INVALID_HID;
    if (exists == 0)
        return 0;
    if (exists < 0 || H5Lget_info(parent, name, &link, H5P_DEFAULT) < 0)
        return adv_container_error(err, "the group that holds %s is damaged", name);
    if (link.type != H5L_TYPE_HARD)
        return adv_error_set(err, "%s is a link, which advmpi does not follow", name);
    *member = H5Oopen(parent, name, H5P_DEFAULT);
    if (*member < 0)
        return adv_container_error(err, "%s is damaged", name);
    if (H5Iget_type(*member) == kind)
        return 1;
    adv_container_release(*member);
    *member = H5I_INVALID_HID;
    return adv_error_set(err, "%s is not a %s", name, kind == H5I_GROUP ? "group" : "table");
}

hid_t adv_container_add_group(hid_t parent, const char *name, struct adv_error *err)
{
    hid_t creation = H5Pcreate(H5P_GROUP_CREATE);
    hid_t group;

    H5Pset_obj_track_times(creation, false);
    H5Pset_link_phase_change(creation, COMPACT_LINKS, COMPACT_LINKS);
    group = H5Gcreate2(parent, name, H5P_DEFAULT, creation, H5P_DEFAULT);
    if (group < 0)
        adv_container_error(err, "cannot make the group %s", name);
    adv_container_release(creation);
    return group;
}
