#include "store/lock.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/process.h"

#define SILENCE_S 30
#define KEEP_ALIVE_NS ADV_SECOND
#define LONGEST_PAUSE_NS (100 * ADV_MS)

struct adv_lock {
    char *parent; /* the directory of the file, ending in a slash */
    char *path;
    char *room;
    char *bid;
    char *bid_room;
    time_t file_system_now_s;
    int64_t kept_alive_ns;
};

static char *new_holder_name(void)
{
    struct adv_process_id self = adv_process_self();

    return adv_format("%" PRIx64 "-%" PRIx64 "-%" PRIx32 "-%" PRIx64, self.space, self.birth,
                      (uint32_t)self.pid, adv_hash_random());
}

static bool parse_holder(const char *name, struct adv_process_id *id)
{
    uint64_t fields[4];

    for (size_t i = 0; i < ADV_LENGTH(fields); i++) {
        char *end;
        fields[i] = strtoull(name, &end, 16);
        if (end == name || *end != (i + 1 < ADV_LENGTH(fields) ? '-' : '\0'))
            return false;
        name = end + 1;
    }
    *id = (struct adv_process_id){fields[0], fields[1], (int32_t)fields[2]};
    return true;
}

/* Through open, which makes NFS ask the server, where stat may answer from its cache. */
static int modified_at(const char *path, time_t *time_s)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    int rc;

    if (fd < 0)
        return -1;
    rc = fstat(fd, &status);
    close(fd);
    if (rc == 0)
        *time_s = status.st_mtime;
    return rc;
}

static bool is_abandoned(const struct adv_lock *lock, const char *path, const char *holder)
{
    struct adv_process_id id;
    enum adv_liveness liveness;
    time_t heard_s;

    if (!parse_holder(holder, &id))
        return false;
    liveness = adv_process_liveness(&id);
    if (liveness != ADV_OUT_OF_SIGHT)
        return liveness == ADV_DEAD;
    return modified_at(path, &heard_s) == 0 && lock->file_system_now_s - heard_s > SILENCE_S;
}

static void remove_aside(const char *path, const char *holder)
{
    char *room = adv_format("%s/%s", path, holder);
    struct stat status;

    if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
        adv_file_remove_directory(room);
    adv_file_remove_directory(path);
    free(room);
}

static bool break_if_abandoned(const struct adv_lock *lock)
{
    DIR *directory = opendir(lock->path);
    bool broken = false;

    if (!directory)
        return false;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        char *room = adv_format("%s/%s", lock->path, entry->d_name);
        char *aside = adv_format("%s-%s", lock->path, entry->d_name);
        if (is_abandoned(lock, room, entry->d_name) && rename(room, aside) == 0) {
            remove_aside(aside, entry->d_name);
            broken = true;
        }
        free(aside);
        free(room);
    }
    closedir(directory);
    return broken;
}

static void sweep(const struct adv_lock *lock)
{
    const char *name = strrchr(lock->path, '/') + 1;
    size_t length = strlen(name);
    DIR *directory = opendir(lock->parent);

    if (!directory)
        return;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        if (strncmp(entry->d_name, name, length) != 0 || entry->d_name[length] != '-')
            continue;

        const char *holder = entry->d_name + length + 1;
        char *aside = adv_format("%s-%s", lock->path, holder);
        if (is_abandoned(lock, aside, holder))
            remove_aside(aside, holder);
        free(aside);
    }
    closedir(directory);
}

/* Whoever may replace the file must be able to break its lock, whatever the holder's umask. Nobody
 * else may enter it. */
static int make_directory(const struct adv_lock *lock, const char *path)
{
    struct stat parent;
    mode_t mode;
    int fd;

    if (mkdir(path, 0700) < 0)
        return errno == EEXIST ? 0 : -1;
    if (stat(lock->parent, &parent) < 0 || (parent.st_mode & S_ISVTX))
        return 0;
    mode = S_ISGID | (parent.st_mode & S_IWGRP ? S_IRWXG : 0) |
           (parent.st_mode & S_IWOTH ? S_IRWXO : 0);
    fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd >= 0) {
        fchmod(fd, (parent.st_mode & mode) | S_IRWXU);
        close(fd);
    }
    return 0;
}

/* Returns 1 with the lock, 0 if it is taken, or -1 with errno set. */
static int try_bid(struct adv_lock *lock)
{
    if (make_directory(lock, lock->bid) < 0)
        return -1;
    /* Touching the bid shows that we live, and tells the time by the clock that stamps rooms. A bid
     * that vanishes was swept while we were stopped. */
    if (make_directory(lock, lock->bid_room) < 0 || utimensat(AT_FDCWD, lock->bid, NULL, 0) < 0 ||
        utimensat(AT_FDCWD, lock->bid_room, NULL, 0) < 0 ||
        modified_at(lock->bid, &lock->file_system_now_s) < 0)
        return errno == ENOENT ? 0 : -1;
    if (rename(lock->bid, lock->path) < 0 && errno != ENOENT)
        return errno == ENOTEMPTY || errno == EEXIST ? 0 : -1;
    /* NFS may report ENOENT for a rename that it did. */
    return access(lock->room, F_OK) == 0;
}

static int wait_for_turn(struct adv_lock *lock, int64_t wait_ns, struct adv_error *err)
{
    int64_t start_ns = adv_clock_ns();
    int64_t pause_ns = ADV_MS;
    int won;

    while ((won = try_bid(lock)) == 0) {
        if (break_if_abandoned(lock))
            continue;
        if (adv_clock_ns() - start_ns >= wait_ns)
            return adv_error_set(err, "another advmpi holds %s", lock->path);
        adv_clock_sleep(pause_ns / 2 + (int64_t)(adv_hash_random() % (uint64_t)pause_ns));
        if (pause_ns < LONGEST_PAUSE_NS)
            pause_ns += pause_ns / 2;
    }
    return won < 0 ? adv_error_errno(err, "cannot make %s", lock->path) : 0;
}

struct adv_lock *adv_lock_take(const char *path, int64_t wait_ns, struct adv_error *err)
{
    struct adv_lock *lock = adv_alloc(1, sizeof *lock);
    char *holder = new_holder_name();

    lock->path = adv_format("%s%s.lock", strchr(path, '/') ? "" : "./", path);
    lock->parent = adv_strdup(lock->path);
    strrchr(lock->parent, '/')[1] = '\0';
    lock->room = adv_format("%s/%s", lock->path, holder);
    lock->bid = adv_format("%s-%s", lock->path, holder);
    lock->bid_room = adv_format("%s/%s", lock->bid, holder);
    free(holder);
    if (wait_for_turn(lock, wait_ns, err) < 0) {
        rmdir(lock->bid_room);
        rmdir(lock->bid);
        adv_lock_release(lock);
        return NULL;
    }
    sweep(lock);
    return lock;
}

const char *adv_lock_room(const struct adv_lock *lock)
{
    return lock->room;
}

void adv_lock_keep_alive(struct adv_lock *lock)
{
    int64_t now_ns = adv_clock_ns();

    if (now_ns - lock->kept_alive_ns < KEEP_ALIVE_NS)
        return;
    lock->kept_alive_ns = now_ns;
    utimensat(AT_FDCWD, lock->room, NULL, 0);
}

void adv_lock_release(struct adv_lock *lock)
{
    if (!lock)
        return;
    adv_file_remove_directory(lock->room);
    /* This fails, as it should, if the lock is another's by now. */
    rmdir(lock->path);
    free(lock->bid_room);
    free(lock->bid);
    free(lock->room);
    free(lock->path);
    free(lock->parent);
    free(lock);
}
