#include "profile/pending.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/intern.h"
#include "base/memory.h"

#define PREFIX "advmpi-"
#define SUFFIX ".pending"
#define MAX_PUBLISHED_BYTES (256u << 20)

const char *adv_pending_path(const char *project_dir, const char *launch)
{
    return adv_intern_format("%s/" PREFIX "%s" SUFFIX, project_dir, launch);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static int list(const char *path, const char *prefix, const char *suffix, struct adv_names *stems)
{
    DIR *directory = opendir(path);
    size_t before = strlen(prefix);
    size_t after = strlen(suffix);

    if (!directory)
        return -1;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        size_t size = strlen(entry->d_name);
        if (size <= before + after || strncmp(entry->d_name, prefix, before) != 0 ||
            strcmp(entry->d_name + size - after, suffix) != 0)
            continue;
        stems->items = adv_grow(stems->items, &stems->capacity, stems->count + 1, sizeof(char *));
        stems->items[stems->count++] =
            adv_intern_bytes(entry->d_name + before, size - before - after);
    }
    closedir(directory);
    if (stems->count)
        qsort(stems->items, stems->count, sizeof(char *), compare_names);
    return 0;
}

/* Where root is squashed its files belong to another user, and only making one tells which. */
static bool is_own(const char *path, const struct stat *status)
{
    struct stat made;
    char *probe;
    bool own;

    if (status->st_uid == geteuid() || geteuid() != 0)
        return status->st_uid == geteuid();
    probe = adv_format("%s.%" PRIx64, path, adv_hash_random());
    own = mkdir(probe, 0700) == 0 && lstat(probe, &made) == 0 && made.st_uid == status->st_uid;
    rmdir(probe);
    free(probe);
    return own;
}

bool adv_pending_is_planted(const char *path)
{
    const char *parent = adv_intern_format("%.*s.", (int)(basename(path) - path), path);
    struct stat directory;
    struct stat status;

    return lstat(path, &status) == 0 && stat(parent, &directory) == 0 &&
           (directory.st_mode & S_ISVTX) && status.st_uid != directory.st_uid &&
           !is_own(path, &status);
}

int adv_pending_launches(const char *project_dir, struct adv_names *launches)
{
    size_t kept = 0;

    if (list(project_dir, PREFIX, SUFFIX, launches) < 0)
        return -1;
    for (size_t i = 0; i < launches->count; i++) {
        const char *pending = adv_pending_path(project_dir, launches->items[i]);
        struct stat status;
        if (lstat(pending, &status) == 0 && S_ISDIR(status.st_mode) &&
            !adv_pending_is_planted(pending))
            launches->items[kept++] = launches->items[i];
    }
    launches->count = kept;
    return 0;
}

int adv_pending_list(const char *pending, const char *suffix, struct adv_names *stems)
{
    return list(pending, "", suffix, stems);
}

static bool is_journal(const char *name)
{
    const char *suffix = strrchr(name, '.');

    return suffix &&
           (strcmp(suffix, ADV_JOURNAL_SUFFIX) == 0 || strcmp(suffix, ADV_RETIRED_SUFFIX) == 0);
}

/* Deleting goes through this, since a link may have taken the directory's place meanwhile. */
static int hold(const char *pending)
{
    return open(pending, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

void adv_pending_retire(const char *pending, const char *name, int64_t size)
{
    const char *retired = adv_intern_format("%" PRIx64 ADV_RETIRED_SUFFIX, adv_hash_random());
    int directory = hold(pending);
    struct stat status;

    if (directory < 0)
        return;
    /* A writer checks the journal's name after it appends, so it either sees the rename, and writes
     * everything anew, or we see what it appended. */
    if (renameat(directory, name, directory, retired) == 0 &&
        fstatat(directory, retired, &status, 0) == 0 && status.st_size == size)
        unlinkat(directory, retired, 0);
    close(directory);
}

bool adv_pending_remove(const char *pending)
{
    int directory = hold(pending);
    struct adv_names names = {0};
    bool needed = false;

    if (directory < 0)
        return errno == ENOENT;
    adv_pending_list(pending, "", &names);
    for (size_t i = 0; i < names.count; i++)
        needed |= is_journal(names.items[i]);
    for (size_t i = 0; !needed && i < names.count; i++)
        unlinkat(directory, names.items[i], 0);
    free(names.items);
    close(directory);
    return rmdir(pending) == 0 || errno == ENOENT;
}

int adv_pending_make(const char *pending, struct adv_error *err)
{
    struct stat status;

    if (mkdir(pending, 0700) == 0)
        return 0;
    if (errno != EEXIST || lstat(pending, &status) < 0)
        return adv_error_set(err, "%s", strerror(errno));
    /* The name is predictable, and a project may lie in /tmp. */
    if (!S_ISDIR(status.st_mode) || !is_own(pending, &status)) {
        errno = EEXIST;
        return adv_error_set(err, "%s is in the way, and is no directory of yours", pending);
    }
    return 0;
}

static int create(const char *path)
{
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

bool adv_pending_claim(const char *pending, const char *name)
{
    int fd = create(adv_intern_format("%s/%s", pending, name));

    if (fd >= 0)
        close(fd);
    return fd >= 0;
}

void adv_pending_release(const char *pending, const char *name)
{
    unlink(adv_intern_format("%s/%s", pending, name));
}

void adv_pending_publish(const char *pending, const char *name, const void *bytes, size_t size)
{
    char *draft = adv_format("%s/%s.%" PRIx64, pending, name, adv_hash_random());
    int fd = create(draft);

    if (fd >= 0) {
        int rc = adv_file_write_all(fd, bytes, size);
        /* NFS may report a failure for a link that it made, so callers read the answer back. */
        if (close(fd) == 0 && rc == 0)
            rc = link(draft, adv_intern_format("%s/%s", pending, name));
        (void)rc;
        unlink(draft);
    }
    free(draft);
}

int adv_pending_read(const char *pending, const char *name, struct adv_buffer *out)
{
    /* NFS remembers that a name is missing until it next checks the directory, as opening does. */
    int directory = open(pending, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (directory < 0)
        return -1;
    close(directory);
    return adv_file_read(adv_intern_format("%s/%s", pending, name), MAX_PUBLISHED_BYTES, out);
}
