#include "merge/share.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/intern.h"
#include "base/log.h"
#include "base/memory.h"
#include "profile/pending.h"
#include "profile/roster.h"
#include "store/parallel.h"

struct team {
    int rank;
    int size;
};

static const char *staged_path(const char *pending)
{
    return adv_intern_format("%s/" ADV_PENDING_STAGED, pending);
}

/* All processes must go through the same launches, so the first one chooses. Each path in the list
 * ends in a NUL. */
static void list_unstaged(const char *project_dir, struct adv_buffer *list)
{
    struct adv_names launches = {0};

    adv_pending_launches(project_dir, &launches);
    for (size_t i = 0; i < launches.count; i++) {
        const char *pending = adv_pending_path(project_dir, launches.items[i]);
        if (access(staged_path(pending), F_OK) < 0)
            adv_buffer_append(list, pending, strlen(pending) + 1);
    }
    free(launches.items);
}

static int read_share(const struct team *team, const char *pending, struct adv_roster *roster)
{
    struct adv_names hosts = {0};
    int rc = adv_pending_list(pending, ADV_JOURNAL_SUFFIX, &hosts);

    for (size_t i = (size_t)team->rank; rc == 0 && i < hosts.count; i += (size_t)team->size)
        rc = adv_roster_read_journal(
            roster, adv_intern_format("%s/%s" ADV_JOURNAL_SUFFIX, pending, hosts.items[i]), NULL);
    free(hosts.items);
    adv_roster_sort(roster);
    return rc == 0 && adv_roster_is_over(roster) ? 0 : -1;
}

static void stage(const struct team *team, const char *pending)
{
    struct adv_roster roster = {0};
    struct adv_error err;
    int rc = read_share(team, pending, &roster);
    struct adv_part *parts = adv_alloc(roster.count, sizeof *parts);

    for (size_t i = 0; i < roster.count; i++) {
        parts[i].writer = roster.writers[i].last.writer;
        adv_profile_init(&parts[i].profile);
        if (rc == 0)
            rc = adv_roster_replay(&roster, &roster.writers[i], &parts[i].profile,
                                   &parts[i].sequence, NULL);
    }
    if (adv_parallel_stage(staged_path(pending), rc == 0 ? parts : NULL, roster.count, &err) < 0)
        adv_log_detail("%s is left to one process: %s", pending, err.text);
    else
        adv_log_detail("process %d read %zu of the ranks of %s", team->rank, roster.count, pending);
    for (size_t i = 0; i < roster.count; i++)
        adv_profile_free(&parts[i].profile);
    free(parts);
    adv_roster_free(&roster);
}

bool adv_share_stage(const char *project_dir)
{
    struct adv_buffer list = {0};
    struct team team;

    adv_parallel_begin(&team.rank, &team.size);
    if (team.rank == 0)
        list_unstaged(project_dir, &list);
    adv_parallel_broadcast(&list);
    for (size_t at = 0; at < list.size; at += strlen(list.bytes + at) + 1)
        stage(&team, list.bytes + at);
    adv_parallel_end();
    adv_buffer_free(&list);
    return team.rank == 0;
}
