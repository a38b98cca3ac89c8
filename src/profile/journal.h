/* One writer's end of its node's journal. Each record is one O_APPEND write, so the writers of a
 * node need no lock. If the journal is deleted or a write fails, the next record holds everything
 * again: a merge that takes a live writer for dead loses nothing. */
#ifndef ADV_PROFILE_JOURNAL_H
#define ADV_PROFILE_JOURNAL_H

#include "base/clock.h"
#include "profile/record.h"

/* A live writer appends at least this often. */
#define ADV_HEARTBEAT_NS (20 * ADV_SECOND)

/* How long after a flush the next is due. A kill may cost the last second or 5% of the run, and
 * this leaves room for a late wake-up. */
static inline int64_t adv_journal_period_ns(int64_t elapsed_ns)
{
    return elapsed_ns / 25 > 500 * ADV_MS ? elapsed_ns / 25 : 500 * ADV_MS;
}

struct adv_journal;

/* Makes the pending directory, but writes no record yet. */
struct adv_journal *adv_journal_open(const char *pending, const char *host, struct adv_error *err);

/* Appends what has changed in profile, which holds one rank, and adds flags to the writer's. With a
 * NULL profile it appends a heartbeat. */
int adv_journal_append(struct adv_journal *journal, const struct adv_profile *profile,
                       uint32_t flags, struct adv_error *err);

/* The profile as last appended, but with now's definitions and the rank's position. Appending it
 * takes a few hundred bytes. It holds until either changes. */
const struct adv_profile *adv_journal_moved(struct adv_journal *journal,
                                            const struct adv_profile *now);

/* For the records from now on: ADV_RECORD_PAUSED, ADV_RECORD_STOPPED or 0, and the last command. */
void adv_journal_set_state(struct adv_journal *journal, uint32_t state, uint16_t serial);

/* Appends a last heartbeat, with ADV_RECORD_FAILED. It allocates nothing, so it is safe after a
 * crash. Accepts NULL. */
void adv_journal_fail(struct adv_journal *journal);

/* How much all the writers of the node have appended; 0 if that is unknown. */
int64_t adv_journal_bytes(const struct adv_journal *journal);

/* A whole record of the profile as last appended. */
void adv_journal_snapshot(const struct adv_journal *journal, struct adv_buffer *out);

/* Removes the journal and the pending directory if nobody has written to them. Accepts NULL. */
void adv_journal_close(struct adv_journal *journal);

#endif
