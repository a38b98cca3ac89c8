#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/intern.h"
#include "profile/journal.h"
#include "profile/pending.h"
#include "profile/roster.h"
#include "tests/unit/runner.h"

struct rank {
    struct adv_profile profile;
    struct adv_journal *journal;
};

static const char *pending(void)
{
    return adv_pending_path(test_directory(), "launch");
}

static const char *journal_path(void)
{
    return adv_intern_format("%s/node" ADV_JOURNAL_SUFFIX, pending());
}

static void start(struct rank *rank, int64_t number)
{
    struct adv_rank_row *row;

    adv_profile_init(&rank->profile);
    row = adv_table_add(&rank->profile.tables[ADV_RANKS], NULL);
    row->rank = number;
    row->writer = 1000 + number;
    rank->journal = adv_journal_open(pending(), "node", NULL);
    CU_ASSERT_PTR_NOT_NULL_FATAL(rank->journal);
}

static void stop(struct rank *rank)
{
    adv_journal_close(rank->journal);
    adv_profile_free(&rank->profile);
}

static void change_at_random(struct adv_profile *profile)
{
    enum adv_table_id id = test_random(ADV_SLICE_CALLS + 1);
    struct adv_table *table = &profile->tables[id];
    union adv_cell *row;
    size_t column = test_random(table->schema->width);

    if (id == ADV_RANKS)
        return;
    adv_table_resize(table, test_random(20) ? table->count + test_random(3) : table->count / 2);
    if (table->count == 0)
        return;
    row = adv_table_row(table, test_random(table->count));
    if (table->schema->columns[column].type == ADV_TYPE_TEXT)
        row[column].text = adv_intern_format("\xff\x89"
                                             "advmpi %d",
                                             (int)test_random(100));
    else
        row[column].integer = (int64_t)(test_random(INT64_MAX) >> test_random(63));
}

static void append(struct rank *rank, int changes, uint32_t flags)
{
    while (changes-- > 0)
        change_at_random(&rank->profile);
    CU_ASSERT_EQUAL(adv_journal_append(rank->journal, &rank->profile, flags, NULL), 0);
}

static bool reads_back(const struct rank *rank, size_t index)
{
    struct adv_roster roster = {0};
    struct adv_profile profile;
    int64_t sequence = 0;
    bool equal;

    adv_profile_init(&profile);
    equal = adv_roster_read(&roster, pending(), NULL) == 0 && index < roster.count &&
            adv_roster_replay(&roster, &roster.writers[index], &profile, &sequence, NULL) == 0;
    for (int id = 0; equal && id < ADV_TABLE_COUNT; id++) {
        const struct adv_table *a = &profile.tables[id];
        const struct adv_table *b = &rank->profile.tables[id];
        equal = a->count == b->count &&
                (!a->count || memcmp(a->cells, b->cells, a->count * adv_table_row_size(a)) == 0);
    }
    adv_profile_free(&profile);
    adv_roster_free(&roster);
    return equal;
}

static off_t journal_size(void)
{
    struct stat status = {0};

    stat(journal_path(), &status);
    return status.st_size;
}

TEST(random_changes_of_interleaved_writers_read_back_after_every_record)
{
    struct rank ranks[2];

    start(&ranks[0], 0);
    start(&ranks[1], 7);
    append(&ranks[0], 0, 0);
    for (int step = 0; step < 200; step++) {
        size_t which = test_random(2);
        append(&ranks[which], (int)test_random(30), 0);
        CU_ASSERT(reads_back(&ranks[which], which));
    }
    stop(&ranks[0]);
    stop(&ranks[1]);
}

TEST(an_unchanged_profile_costs_only_a_header)
{
    struct rank rank;
    off_t before;

    start(&rank, 0);
    append(&rank, 500, 0);
    before = journal_size();
    append(&rank, 0, 0);
    CU_ASSERT_EQUAL(journal_size() - before, (off_t)sizeof(struct adv_record_header));
    CU_ASSERT(reads_back(&rank, 0));
    stop(&rank);
}

TEST(a_torn_record_does_not_hide_the_records_after_it)
{
    struct rank torn;
    struct rank sound;

    start(&torn, 1);
    start(&sound, 0);
    append(&torn, 500, 0);
    CU_ASSERT_EQUAL(truncate(journal_path(), journal_size() - 100), 0);
    append(&sound, 500, 0);
    CU_ASSERT(reads_back(&sound, 0));
    CU_ASSERT(!reads_back(&torn, 1));
    stop(&torn);
    stop(&sound);
}

TEST(a_deleted_journal_is_written_again_in_full)
{
    struct rank rank;

    start(&rank, 0);
    append(&rank, 100, 0);
    CU_ASSERT_EQUAL(adv_file_remove_directory(pending()), 0);
    append(&rank, 1, 0);
    CU_ASSERT(reads_back(&rank, 0));
    CU_ASSERT_EQUAL(adv_file_remove_directory(pending()), 0);
    CU_ASSERT_EQUAL(adv_journal_append(rank.journal, NULL, 0, NULL), 0);
    CU_ASSERT(reads_back(&rank, 0));
    stop(&rank);
}

TEST(a_launch_is_over_only_when_its_live_writer_has_ended)
{
    struct adv_roster roster = {0};
    struct rank rank;

    start(&rank, 0);
    append(&rank, 1, 0);
    CU_ASSERT(adv_roster_read(&roster, pending(), NULL) == 0 && !adv_roster_is_over(&roster));
    roster.writers[0].last.pid_birth++;
    CU_ASSERT_EQUAL(adv_writer_state(roster.writers), ADV_WRITER_DEAD);
    roster.writers[0].last.pid_space++;
    CU_ASSERT_EQUAL(adv_writer_state(roster.writers), ADV_WRITER_UNSEEN);
    roster.writers[0].last.unix_ns -= 3600 * ADV_SECOND;
    CU_ASSERT_EQUAL(adv_writer_state(roster.writers), ADV_WRITER_DEAD);
    adv_roster_free(&roster);
    append(&rank, 1, ADV_RECORD_ENDED);
    CU_ASSERT(adv_roster_read(&roster, pending(), NULL) == 0 && adv_roster_is_over(&roster));
    adv_roster_free(&roster);
    stop(&rank);
}

TEST(a_heartbeat_brings_the_position_and_leaves_the_figures_for_later)
{
    struct rank rank;
    struct adv_rank_row *row;
    off_t before;

    start(&rank, 0);
    append(&rank, 500, 0);
    row = adv_profile_row(&rank.profile, ADV_RANKS, 0);
    row->last_site = (int64_t)rank.profile.tables[ADV_SITES].count;
    row->last_call_ns = 5 * ADV_SECOND;
    adv_table_add(&rank.profile.tables[ADV_SITES], NULL);
    row->samples = 1;
    adv_table_resize(&rank.profile.tables[ADV_SAMPLES], 1000);
    before = journal_size();
    CU_ASSERT_EQUAL(
        adv_journal_append(rank.journal, adv_journal_moved(rank.journal, &rank.profile), 0, NULL),
        0);
    CU_ASSERT(journal_size() - before < 400);
    CU_ASSERT_FALSE(reads_back(&rank, 0));
    append(&rank, 0, 0);
    CU_ASSERT(reads_back(&rank, 0));

    row->last_call_ns *= 2;
    CU_ASSERT_EQUAL(
        adv_journal_append(rank.journal, adv_journal_moved(rank.journal, &rank.profile), 0, NULL),
        0);
    CU_ASSERT(reads_back(&rank, 0));
    stop(&rank);
}

TEST(the_first_answer_that_is_published_stands)
{
    struct adv_buffer answer = {0};

    CU_ASSERT_EQUAL(adv_pending_make(pending(), NULL), 0);
    CU_ASSERT(adv_pending_read(pending(), "verdict", &answer) < 0);
    adv_pending_publish(pending(), "verdict", "no-go", 5);
    adv_pending_publish(pending(), "verdict", "go", 2);
    CU_ASSERT_EQUAL_FATAL(adv_pending_read(pending(), "verdict", &answer), 0);
    CU_ASSERT_STRING_EQUAL(answer.bytes, "no-go");
    adv_buffer_free(&answer);
}
