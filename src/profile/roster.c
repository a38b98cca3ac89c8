#include "profile/roster.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/intern.h"
#include "base/memory.h"
#include "base/process.h"
#include "profile/journal.h"
#include "profile/pending.h"

#define WINDOW_BYTES 65536
#define MAX_JOURNAL_BYTES (INT64_C(1) << 40)
/* More than a record that was cut short can leave. What follows is not searched. */
#define MAX_GAP_BYTES (2 * (int64_t)ADV_MAX_RECORD_BYTES)

/* The part of a file that is in memory. */
struct window {
    int fd;
    int64_t offset;
    size_t size;
    char *bytes;
    size_t capacity;
};

/* At least size bytes from offset on, or NULL. */
static const char *view(struct window *window, int64_t offset, size_t size)
{
    size_t wanted = size > WINDOW_BYTES ? size : WINDOW_BYTES;

    if (offset < window->offset || (size_t)(offset - window->offset) + size > window->size) {
        ssize_t got;
        window->bytes = adv_grow(window->bytes, &window->capacity, wanted, 1);
        got = pread(window->fd, window->bytes, wanted, offset);
        window->offset = offset;
        window->size = got < 0 ? 0 : (size_t)got;
        if (window->size < size)
            return NULL;
    }
    return window->bytes + (offset - window->offset);
}

static void close_window(struct window *window)
{
    if (window->fd >= 0)
        close(window->fd);
    free(window->bytes);
    *window = (struct window){.fd = -1};
}

static int open_journal(const char *path)
{
    return open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

static void add_place(struct adv_writer *writer, const struct adv_record_place *place)
{
    size_t kept = 0;

    for (size_t i = 0; place->whole && i < writer->record_count; i++) {
        if (writer->records[i].sequence > place->sequence)
            writer->records[kept++] = writer->records[i];
    }
    if (place->whole)
        writer->record_count = kept;
    writer->records = adv_grow(writer->records, &writer->record_capacity, writer->record_count + 1,
                               sizeof *writer->records);
    writer->records[writer->record_count++] = *place;
}

static void add_record(struct adv_roster *roster, const struct adv_record_header *header,
                       int64_t offset)
{
    int64_t index = adv_map_get(&roster->by_id, (uint64_t)header->writer);
    struct adv_writer *writer;

    if (index < 0) {
        index = (int64_t)roster->count++;
        roster->writers =
            adv_grow(roster->writers, &roster->capacity, roster->count, sizeof *roster->writers);
        adv_map_put(&roster->by_id, (uint64_t)header->writer, index);
    }
    writer = &roster->writers[index];
    if (header->sequence >= writer->last.sequence)
        writer->last = *header;
    if (header->body_size)
        add_place(writer, &(struct adv_record_place){
                              .sequence = header->sequence,
                              .offset = offset,
                              .size = (uint32_t)sizeof *header + header->body_size,
                              .file = (uint32_t)roster->file_count - 1,
                              .whole = header->flags & ADV_RECORD_WHOLE,
                          });
}

/* How far it is from a damaged place to where a record may start. */
static int64_t damage_length(struct window *window, int64_t offset, int64_t end)
{
    size_t size = (size_t)(end - offset - 1 < 4096 ? end - offset - 1 : 4096);
    const char *bytes = view(window, offset + 1, size);
    size_t found;

    if (!bytes)
        return end - offset;
    found = adv_record_find_sync(bytes, size);
    /* A marker may straddle the end of what was searched. */
    return 1 + (int64_t)(found == 4096 ? found - sizeof(uint64_t) : found);
}

static int scan(struct adv_roster *roster, struct window *window, int64_t end,
                struct adv_error *err)
{
    struct adv_record_header header;
    int64_t checked = 0;
    int64_t sound_end = 0;

    for (int64_t offset = 0, step; offset < end; offset += step) {
        const char *bytes = view(window, offset, sizeof header);
        bool sound = bytes && adv_record_header_at(bytes, sizeof header, &header);
        if (sound && header.version != ADV_RECORD_VERSION)
            return adv_error_set(err, "it has format %d, from a newer advmpi", header.version);
        step = sound ? (int64_t)sizeof header + header.body_size : 0;
        /* Headers that keep claiming each other's bytes would make this quadratic. */
        if (sound && step <= end - offset && (checked += step) <= 8 * end &&
            (bytes = view(window, offset, (size_t)step)) && adv_record_is_sound(bytes, &header)) {
            add_record(roster, &header, offset);
            sound_end = offset + step;
        } else {
            step = offset - sound_end > MAX_GAP_BYTES ? end - offset
                                                      : damage_length(window, offset, end);
            roster->damaged_bytes += step;
        }
    }
    return 0;
}

int adv_roster_read_journal(struct adv_roster *roster, const char *path, struct adv_error *err)
{
    struct window window = {.fd = open_journal(path)};
    struct stat status;
    int rc;

    if (window.fd < 0 && errno == ENOENT)
        return 0;
    if (window.fd < 0 || fstat(window.fd, &status) < 0) {
        rc = adv_error_errno(err, "cannot read %s", path);
    } else if (!S_ISREG(status.st_mode)) {
        rc = adv_error_set(err, "%s is no journal", path);
    } else if (status.st_size > MAX_JOURNAL_BYTES) {
        rc = adv_error_set(err, "%s is larger than a journal may be (1 TiB)", path);
    } else {
        roster->files = adv_grow(roster->files, &roster->file_capacity, roster->file_count + 1,
                                 sizeof *roster->files);
        roster->files[roster->file_count++] = (struct adv_roster_file){path, status.st_size};
        rc = scan(roster, &window, status.st_size, err);
        if (rc < 0)
            adv_error_prefix(err, "cannot read %s", path);
    }
    close_window(&window);
    return rc;
}

static int compare_writers(const void *a, const void *b)
{
    const struct adv_record_header *x = &((const struct adv_writer *)a)->last;
    const struct adv_record_header *y = &((const struct adv_writer *)b)->last;

    if (x->rank != y->rank)
        return x->rank < y->rank ? -1 : 1;
    return (x->start_unix_ns > y->start_unix_ns) - (x->start_unix_ns < y->start_unix_ns);
}

static int read_all(struct adv_roster *roster, const char *pending, const char *suffix,
                    struct adv_error *err)
{
    struct adv_names stems = {0};
    int rc = 0;

    if (adv_pending_list(pending, suffix, &stems) < 0 && errno != ENOENT)
        rc = adv_error_errno(err, "cannot read %s", pending);
    for (size_t i = 0; rc == 0 && i < stems.count; i++)
        rc = adv_roster_read_journal(
            roster, adv_intern_format("%s/%s%s", pending, stems.items[i], suffix), err);
    free(stems.items);
    return rc;
}

void adv_roster_sort(struct adv_roster *roster)
{
    if (roster->count)
        qsort(roster->writers, roster->count, sizeof *roster->writers, compare_writers);
    for (size_t i = 0; i < roster->count; i++)
        adv_map_put(&roster->by_id, (uint64_t)roster->writers[i].last.writer, (int64_t)i);
}

int adv_roster_read(struct adv_roster *roster, const char *pending, struct adv_error *err)
{
    if (read_all(roster, pending, ADV_RETIRED_SUFFIX, err) < 0 ||
        read_all(roster, pending, ADV_JOURNAL_SUFFIX, err) < 0)
        return -1;
    adv_roster_sort(roster);
    return 0;
}

void adv_roster_free(struct adv_roster *roster)
{
    for (size_t i = 0; i < roster->count; i++)
        free(roster->writers[i].records);
    free(roster->writers);
    free(roster->files);
    adv_map_free(&roster->by_id);
    *roster = (struct adv_roster){0};
}

enum adv_writer_state adv_writer_state(const struct adv_writer *writer)
{
    const struct adv_record_header *last = &writer->last;
    enum adv_liveness liveness;

    if (last->flags & ADV_RECORD_ENDED)
        return ADV_WRITER_ENDED;
    liveness =
        adv_process_liveness(&(struct adv_process_id){last->pid_space, last->pid_birth, last->pid});
    if (liveness != ADV_OUT_OF_SIGHT)
        return liveness == ADV_ALIVE ? ADV_WRITER_RUNNING : ADV_WRITER_DEAD;
    /* The margin covers a slow file system and the difference between the nodes' clocks. */
    return adv_clock_unix_ns() - last->unix_ns > 6 * ADV_HEARTBEAT_NS ? ADV_WRITER_DEAD
                                                                      : ADV_WRITER_UNSEEN;
}

bool adv_roster_is_over(const struct adv_roster *roster)
{
    for (size_t i = 0; i < roster->count; i++) {
        if (adv_writer_state(&roster->writers[i]) > ADV_WRITER_DEAD)
            return false;
    }
    return true;
}

int64_t adv_writer_whole_sequence(const struct adv_writer *writer)
{
    int64_t sequence = 0;

    for (size_t i = 0; i < writer->record_count; i++) {
        if (writer->records[i].whole && writer->records[i].sequence > sequence)
            sequence = writer->records[i].sequence;
    }
    return sequence;
}

static int compare_places(const void *a, const void *b)
{
    int64_t x = ((const struct adv_record_place *)a)->sequence;
    int64_t y = ((const struct adv_record_place *)b)->sequence;

    return (x > y) - (x < y);
}

int adv_roster_replay(const struct adv_roster *roster, const struct adv_writer *writer,
                      struct adv_profile *profile, int64_t *sequence, struct adv_error *err)
{
    struct window window = {.fd = -1};
    const char *path = NULL;
    int rc = 0;

    if (writer->record_count)
        qsort(writer->records, writer->record_count, sizeof *writer->records, compare_places);
    for (size_t i = 0; rc == 0 && i < writer->record_count; i++) {
        const struct adv_record_place *place = &writer->records[i];
        const char *bytes;
        if (place->sequence <= *sequence ||
            (!place->whole && (place->sequence > *sequence + 1 || *sequence == 0)))
            continue;
        if (path != roster->files[place->file].path) {
            close_window(&window);
            path = roster->files[place->file].path;
            window.fd = open_journal(path);
        }
        bytes = view(&window, place->offset, place->size);
        rc = bytes ? adv_record_apply(bytes, place->size, profile, err)
                   : adv_error_set(err, "it has changed");
        *sequence = place->sequence;
    }
    close_window(&window);
    return rc < 0 ? adv_error_prefix(err, "cannot read %s", path) : 0;
}
