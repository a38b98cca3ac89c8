#include "profile/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/intern.h"
#include "base/memory.h"
#include "base/process.h"
#include "profile/pending.h"

/* A merge may remove the directory between two of our steps. */
#define ATTEMPTS 4

struct adv_journal {
    const char *pending;
    const char *path;
    const char *idle_mark;
    int fd;
    struct adv_record_header header;
    struct adv_profile written;
    struct adv_profile moved; /* owns nothing */
    struct adv_rank_row moved_rank;
    bool needs_whole;
    size_t whole_bytes;
    size_t bytes_since_whole;
};

static int reopen(struct adv_journal *journal, struct adv_error *err)
{
    if (journal->fd >= 0)
        close(journal->fd);
    journal->fd = -1;
    journal->needs_whole = true;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (adv_pending_make(journal->pending, err) == 0) {
            journal->fd =
                open(journal->path, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
            if (journal->fd >= 0)
                return 0;
            adv_error_set(err, "%s", strerror(errno));
        }
        if (errno != ENOENT)
            break;
    }
    return -1;
}

struct adv_journal *adv_journal_open(const char *pending, const char *host, struct adv_error *err)
{
    struct adv_journal *journal = adv_alloc(1, sizeof *journal);
    struct adv_process_id self = adv_process_self();

    journal->pending = pending;
    journal->path = adv_intern_format("%s/%s" ADV_JOURNAL_SUFFIX, pending, host);
    journal->idle_mark = adv_intern_format("%s/%s" ADV_IDLE_SUFFIX, pending, host);
    journal->fd = -1;
    journal->header.pid_space = self.space;
    journal->header.pid_birth = self.birth;
    journal->header.pid = self.pid;
    adv_profile_init(&journal->written);
    if (reopen(journal, err) == 0)
        return journal;
    adv_journal_close(journal);
    return NULL;
}

static bool in_place(const struct adv_journal *journal)
{
    struct stat held;
    struct stat named;

    return journal->fd >= 0 && fstat(journal->fd, &held) == 0 && stat(journal->path, &named) == 0 &&
           held.st_ino == named.st_ino;
}

int64_t adv_journal_bytes(const struct adv_journal *journal)
{
    struct stat held;

    return journal->fd >= 0 && fstat(journal->fd, &held) == 0 ? held.st_size : 0;
}

static int write_record(struct adv_journal *journal, const struct adv_buffer *record,
                        struct adv_error *err)
{
    ssize_t written = write(journal->fd, record->bytes, record->size);

    if (written == (ssize_t)record->size)
        return 0;
    /* The rest cannot follow, since another writer may have appended. One more byte, which readers
     * skip, gets the cause. */
    if (written >= 0 && write(journal->fd, "", 1) == 1)
        errno = EIO;
    return adv_error_set(err, "%s", strerror(errno));
}

static int append_once(struct adv_journal *journal, const struct adv_profile *profile,
                       struct adv_error *err)
{
    struct adv_buffer record = {0};
    /* An occasional whole record bounds both a reader's work and what damage can cost. */
    bool overdue = journal->bytes_since_whole > 3 * journal->whole_bytes &&
                   !(journal->header.flags & ADV_RECORD_ENDED);
    bool whole = journal->needs_whole || (profile && overdue);
    int rc;

    if (whole && !profile)
        profile = &journal->written;
    journal->header.sequence += profile != NULL;
    journal->header.unix_ns = adv_clock_unix_ns();
    adv_record_encode(&record, &journal->header, profile, whole ? NULL : &journal->written);
    journal->header.sequence -= profile && journal->header.body_size == 0;
    if (profile && journal->header.body_size == 0)
        adv_record_encode(&record, &journal->header, NULL, NULL);
    rc = write_record(journal, &record, err);
    journal->needs_whole = rc < 0;
    journal->whole_bytes = whole ? record.size : journal->whole_bytes;
    journal->bytes_since_whole = whole ? 0 : journal->bytes_since_whole + journal->header.body_size;
    for (int id = 0; profile && id < ADV_TABLE_COUNT; id++) {
        if (profile->tables[id].cells != journal->written.tables[id].cells)
            adv_table_copy(&journal->written.tables[id], &profile->tables[id]);
    }
    adv_buffer_free(&record);
    return rc;
}

int adv_journal_append(struct adv_journal *journal, const struct adv_profile *profile,
                       uint32_t flags, struct adv_error *err)
{
    bool first = journal->header.sequence == 0;

    journal->header.flags |= flags;
    if (profile) {
        const struct adv_rank_row *rank = adv_profile_row(profile, ADV_RANKS, 0);
        journal->header.writer = rank->writer;
        journal->header.rank = (int32_t)rank->rank;
        journal->header.start_unix_ns = rank->start_unix_ns;
    }
    /* A merge renames a journal before it checks that nothing was added, and we check the name
     * after adding: one of the two notices the other. */
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        int rc = journal->fd < 0 ? -1 : append_once(journal, profile, err);
        if (in_place(journal)) {
            if (first || attempt > 0)
                unlink(journal->idle_mark);
            return rc;
        }
        if (reopen(journal, err) < 0)
            return -1;
    }
    return adv_error_set(err, "the journal keeps being deleted");
}

const struct adv_profile *adv_journal_moved(struct adv_journal *journal,
                                            const struct adv_profile *now)
{
    const struct adv_rank_row *latest = adv_profile_row(now, ADV_RANKS, 0);
    struct adv_rank_row *rank = &journal->moved_rank;

    if (journal->written.tables[ADV_RANKS].count != 1)
        return now;
    for (int id = 0; id < ADV_TABLE_COUNT; id++)
        journal->moved.tables[id] =
            (adv_profile_role(id) == ADV_ROLE_DEFINITIONS ? now : &journal->written)->tables[id];
    memcpy(rank, adv_profile_row(&journal->written, ADV_RANKS, 0), sizeof *rank);
    rank->last_site = latest->last_site;
    rank->last_call_ns = latest->last_call_ns;
    rank->last_context = latest->last_context;
    rank->last_age_ns = latest->last_age_ns;
    journal->moved.tables[ADV_RANKS].cells = (union adv_cell *)rank;
    return &journal->moved;
}

void adv_journal_set_state(struct adv_journal *journal, uint32_t state, uint16_t serial)
{
    journal->header.flags &= ADV_RECORD_PAUSED - 1;
    journal->header.flags |= state | (uint32_t)serial << ADV_RECORD_SERIAL_SHIFT;
}

void adv_journal_fail(struct adv_journal *journal)
{
    char room[2 * sizeof(struct adv_record_header)];
    struct adv_buffer record = {.bytes = room, .capacity = sizeof room};

    if (!journal || journal->header.sequence == 0)
        return;
    journal->header.flags |= ADV_RECORD_ENDED | ADV_RECORD_FAILED;
    journal->header.unix_ns = adv_clock_unix_ns();
    adv_record_encode(&record, &journal->header, NULL, NULL);
    adv_file_write_all(journal->fd, record.bytes, record.size);
}

void adv_journal_snapshot(const struct adv_journal *journal, struct adv_buffer *out)
{
    struct adv_record_header header = journal->header;

    adv_record_encode(out, &header, &journal->written, NULL);
}

void adv_journal_close(struct adv_journal *journal)
{
    struct stat status;

    if (!journal)
        return;
    if (in_place(journal) && fstat(journal->fd, &status) == 0 && status.st_size == 0)
        unlink(journal->path);
    if (journal->fd >= 0)
        close(journal->fd);
    if (!adv_pending_is_planted(journal->pending))
        rmdir(journal->pending);
    adv_profile_free(&journal->written);
    free(journal);
}
