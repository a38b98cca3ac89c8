/* Who has written to a launch's journals, how far each has come, and where its records lie. Damage
 * is skipped: reading goes on at the next sound record. */
#ifndef ADV_PROFILE_ROSTER_H
#define ADV_PROFILE_ROSTER_H

#include "base/map.h"
#include "profile/record.h"

struct adv_record_place {
    int64_t sequence;
    int64_t offset;
    uint32_t size;
    uint32_t file;
    bool whole;
};

struct adv_writer {
    struct adv_record_header last;
    struct adv_record_place *records; /* those that are still needed */
    size_t record_count;
    size_t record_capacity;
};

struct adv_roster_file {
    const char *path;
    int64_t size; /* when it was read */
};

/* A zeroed struct is empty. */
struct adv_roster {
    struct adv_writer *writers;
    size_t count;
    size_t capacity;
    struct adv_map by_id;
    struct adv_roster_file *files;
    size_t file_count;
    size_t file_capacity;
    int64_t damaged_bytes;
};

/* A journal that is gone adds nothing. One from a newer advmpi is a failure. */
int adv_roster_read_journal(struct adv_roster *roster, const char *path, struct adv_error *err);

/* Puts the writers in order of rank, then of start. */
void adv_roster_sort(struct adv_roster *roster);

/* All the journals of a pending directory, sorted. */
int adv_roster_read(struct adv_roster *roster, const char *pending, struct adv_error *err);

void adv_roster_free(struct adv_roster *roster);

enum adv_writer_state {
    ADV_WRITER_ENDED,
    ADV_WRITER_DEAD,    /* its process is gone, or it has missed several heartbeats */
    ADV_WRITER_RUNNING, /* its process is there */
    ADV_WRITER_UNSEEN,  /* on another node, and not silent for long */
};

enum adv_writer_state adv_writer_state(const struct adv_writer *writer);

/* Has every writer ended or died? */
bool adv_roster_is_over(const struct adv_roster *roster);

/* The sequence number of the writer's latest whole record, or 0. */
int64_t adv_writer_whole_sequence(const struct adv_writer *writer);

/* profile equals the writer's record number *sequence, or is empty if that is 0. Applies the later
 * records, as far as none is missing, and advances *sequence. */
int adv_roster_replay(const struct adv_roster *roster, const struct adv_writer *writer,
                      struct adv_profile *profile, int64_t *sequence, struct adv_error *err);

#endif
