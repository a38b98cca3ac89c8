#include "analysis/machines.h"

#include <stdlib.h>

#include "analysis/figures.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/rankset.h"

#define MAX_CORE 8191
#define ONE_RANK 1000000 /* the load of a rank, shared among its cores */

#define SLOWER 1.1      /* the least factor that makes a node slow */
#define ALIKE 1.2       /* two factors are similar within this */
#define MAIN_PLACE 0.1  /* of the time: smaller places are too noisy to compare */
#define SHARED_CORE 2.2 /* the most that a neighbour on the core explains */

static struct adv_rankset cores_of(const struct adv_rank_row *rank)
{
    struct adv_rankset cores = {0};

    for (const char *at = rank->host ? rank->cores : NULL; at;) {
        char *end;
        long first = strtol(at, &end, 10);
        long last = *end == '-' ? strtol(end + 1, &end, 10) : first;

        if (end > at && first >= 0 && first <= last && last <= MAX_CORE)
            adv_rankset_add(&cores, first, last);
        at = *end == ',' ? end + 1 : NULL;
    }
    return cores;
}

/* Returns the mean load of the rank's cores, after adding load to them. */
static int64_t load_cores(struct adv_map *loads, const struct adv_rank_row *rank, int64_t load)
{
    struct adv_rankset cores = cores_of(rank);
    int64_t count = adv_rankset_size(&cores);
    int64_t sum = 0;

    for (size_t i = 0; count > 0 && i < cores.count; i++) {
        for (int64_t core = cores.ranges[i].first; core <= cores.ranges[i].last; core++) {
            uint64_t key = adv_hash_mix(adv_hash_text(0, rank->host), (uint64_t)core);
            int64_t now = adv_figure_add(adv_map_get(loads, key), load / count);

            adv_map_put(loads, key, now);
            sum += now;
        }
    }
    adv_rankset_free(&cores);
    return count > 0 ? sum / count : 0;
}

bool *adv_machines_crowded(const struct adv_table *ranks)
{
    bool *crowded = adv_alloc(ranks->count, sizeof *crowded);
    struct adv_map loads = {0};

    for (size_t i = 0; i < ranks->count; i++)
        load_cores(&loads, adv_table_row(ranks, i), ONE_RANK);
    for (size_t i = 0; i < ranks->count; i++)
        crowded[i] = load_cores(&loads, adv_table_row(ranks, i), 0) > ONE_RANK;
    adv_map_free(&loads);
    return crowded;
}

static double work_ns(const struct adv_worker *worker)
{
    return worker->compute_ns - worker->lost_ns;
}

static bool places_agree(const struct adv_blame *blame, const struct adv_team *team,
                         const struct adv_series *here, const struct adv_series *elsewhere)
{
    double factor = adv_series_mean(here) / adv_series_mean(elsewhere);

    for (size_t i = 0; i < team->suspect_count; i++) {
        const struct adv_suspect *suspect = &team->suspects[i];
        double sum_ns = adv_axis_sum(&blame->axis, suspect->sum_ns);
        double actual_ns = suspect->host_ns / (double)here->count;
        double expected_ns = factor * (sum_ns - suspect->host_ns) / (double)elsewhere->count;

        if (sum_ns > MAIN_PLACE * (here->sum + elsewhere->sum) &&
            (actual_ns > ALIKE * expected_ns || expected_ns > ALIKE * actual_ns))
            return false;
    }
    return true;
}

bool adv_machines_slow_node(const struct adv_blame *blame, const struct adv_team *team)
{
    const char *host = adv_blame_rank(blame, team->slowest)->host;
    struct adv_series here = {0};
    struct adv_series elsewhere = {0};
    double least_ns = INFINITY;

    for (size_t i = 0; i < blame->in->run->profile.tables[ADV_RANKS].count; i++) {
        bool is_here = adv_blame_rank(blame, i)->host == host;

        if (adv_blame_team(blame, i) != team)
            continue;
        adv_series_add(is_here ? &here : &elsewhere, work_ns(&blame->workers[i]));
        if (is_here)
            least_ns = adv_figure_least(least_ns, work_ns(&blame->workers[i]));
    }
    /* One rank with more of the same work looks just like a node of its own that is slow. */
    return host && here.count > 1 && elsewhere.sum > 0 &&
           least_ns > SLOWER * adv_series_mean(&elsewhere) && here.max < ALIKE * least_ns &&
           places_agree(blame, team, &here, &elsewhere);
}

bool adv_machines_slow_core(const struct adv_blame *blame, const struct adv_team *team)
{
    const struct adv_worker *slowest = &blame->workers[team->slowest];
    struct adv_series alone = {0};

    for (size_t i = 0; i < blame->in->run->profile.tables[ADV_RANKS].count; i++) {
        if (adv_blame_team(blame, i) == team && !blame->workers[i].crowded)
            adv_series_add(&alone, work_ns(&blame->workers[i]));
    }
    return slowest->crowded && work_ns(slowest) < SHARED_CORE * adv_series_mean(&alone);
}
