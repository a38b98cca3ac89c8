#include "merge/launch.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/intern.h"
#include "base/log.h"
#include "profile/pending.h"
#include "profile/shared.h"

int adv_launch_open(struct adv_launch *launch, const char *project_dir, const char *name,
                    struct adv_error *err)
{
    const char *staged;
    struct adv_error cause;

    *launch = (struct adv_launch){.name = name, .pending = adv_pending_path(project_dir, name)};
    if (adv_roster_read(&launch->roster, launch->pending, err) < 0)
        return -1;
    staged = adv_intern_format("%s/" ADV_PENDING_STAGED, launch->pending);
    if (access(staged, F_OK) == 0 && !(launch->staged = adv_staged_open(staged, &cause)))
        adv_log_detail("using the journals alone: %s", cause.text);
    return 0;
}

void adv_launch_close(struct adv_launch *launch)
{
    if (launch->staged)
        adv_staged_close(launch->staged);
    launch->staged = NULL;
    adv_roster_free(&launch->roster);
}

static int64_t staged_sequence(const struct adv_launch *launch, const struct adv_writer *writer)
{
    return launch->staged ? adv_staged_sequence(launch->staged, writer->last.writer) : 0;
}

bool adv_launch_is_staged(const struct adv_launch *launch, const struct adv_writer *writer)
{
    return staged_sequence(launch, writer) > 0;
}

static const char *silent_ending(const struct adv_writer *writer, const struct adv_rank_row *rank)
{
    if (rank->mpi_state == ADV_MPI_ABORTED)
        return "MPI_Abort";
    switch (adv_writer_state(writer)) {
    case ADV_WRITER_RUNNING:
        return "running";
    case ADV_WRITER_UNSEEN:
        return "running or killed";
    case ADV_WRITER_DEAD:
        return "killed";
    default:
        return "unknown";
    }
}

static int complete_rank(const struct adv_writer *writer, struct adv_profile *profile,
                         int64_t sequence, struct adv_error *err)
{
    struct adv_rank_row *rank;

    if (profile->tables[ADV_RANKS].count != 1)
        return adv_error_set(err, "its records are damaged");
    rank = adv_profile_row(profile, ADV_RANKS, 0);
    rank->rank = writer->last.rank;
    rank->writer = writer->last.writer;
    rank->sequence = writer->last.sequence;
    if (!rank->ending) {
        rank->ending = adv_intern(silent_ending(writer, rank));
        rank->complete = false;
    }
    if (sequence < writer->last.sequence) {
        rank->complete = false;
        adv_profile_note(profile, 0, "The journal is damaged, and only its sound part is used.");
    }
    return adv_profile_check(profile, err);
}

int adv_launch_load(const struct adv_launch *launch, const struct adv_writer *writer,
                    struct adv_profile *profile, struct adv_error *err)
{
    int64_t sequence = staged_sequence(launch, writer);

    if (sequence == 0 || sequence < adv_writer_whole_sequence(writer) ||
        adv_staged_read(launch->staged, writer->last.writer, profile, err) < 0) {
        adv_profile_free(profile);
        sequence = 0;
    }
    if (adv_roster_replay(&launch->roster, writer, profile, &sequence, err) < 0)
        return -1;
    return complete_rank(writer, profile, sequence, err);
}

bool adv_launch_retire(struct adv_launch *launch)
{
    if (launch->staged)
        adv_staged_close(launch->staged);
    launch->staged = NULL;
    /* A writer checks the journal's name after it appends, so it either sees the rename, and writes
     * everything anew, or we see what it appended. */
    for (size_t i = 0; i < launch->roster.file_count; i++) {
        const struct adv_roster_file *file = &launch->roster.files[i];
        const char *retired =
            adv_intern_format("%s/%" PRIx64 ADV_RETIRED_SUFFIX, launch->pending, adv_hash_random());
        struct stat status;
        if (rename(file->path, retired) == 0 && stat(retired, &status) == 0 &&
            status.st_size == file->size)
            unlink(retired);
    }
    return adv_pending_remove(launch->pending);
}
