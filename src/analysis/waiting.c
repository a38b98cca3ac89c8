#include "analysis/waiting.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/figures.h"
#include "analysis/programs.h"
#include "base/map.h"
#include "base/memory.h"
#include "profile/shared.h"

/* A call that takes at most this many times the estimate is all transfer. */
#define TOLERANCE 2.5
/* No call of a synchronising collective is quicker than its transfer, give or take this factor. */
#define SPREAD_ABOVE_SHORTEST 4

struct link {
    double latency_ns;
    double bytes_per_ns;
};

/* The estimate for one message lies between what the two links would take. */
struct bounds {
    struct link quick;
    struct link slow;
};

static const struct bounds within_node = {{1000, 40}, {10000, 0.5}};
static const struct bounds between_nodes = {{4000, 25}, {100000, 0.1}};
/* A call quicker than this has not moved its bytes: another call did. */
static const struct link fastest = {0, 60};

enum kind {
    KIND_NO_WAIT,
    KIND_FINALIZE,
    KIND_POLL,
    KIND_MESSAGE,  /* either end of a point-to-point message */
    KIND_EXCHANGE, /* both ends at once */
    KIND_ROOTED,   /* a collective that some ranks can leave before others arrive */
    KIND_TOGETHER, /* a collective that none can */
    KIND_UNSIZED,  /* synchronises, and does an unknown amount of work */
};

struct site {
    enum kind kind;
    size_t pool; /* the same for all sites whose calls are alike */
    bool to_all; /* it may take a message for each rank */
};

/* The quickest calls of one kind and size class. Times are multiples of the quick link's, which
 * evens out the sizes within the class. */
struct pool {
    double low;
    double shortest;
    size_t rank_count;
    size_t last_rank;
};

struct adv_waiting {
    const struct bounds *bounds;
    double world_size;
    double steps; /* of a tree over all ranks */
    struct site *sites;
    double finalize_ns; /* of the quickest rank */
    struct pool *pools;
    size_t pool_count;
    size_t pool_capacity;
    struct adv_map by_key; /* by a site's number or its `pool`, and size class */
};

/* Calls of about the same duration. */
struct group {
    double calls;
    double mean_ns;
};

enum { MOST_GROUPS = ADV_QUICKEST_COUNT + 1 };

static bool starts_with(const char *text, const char *prefix)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

static enum kind kind_of(const struct adv_site_row *site)
{
    switch (site->family) {
    case ADV_FAMILY_SETUP:
        return starts_with(site->call, "MPI_Finalize") ? KIND_FINALIZE : KIND_NO_WAIT;
    case ADV_FAMILY_SEND:
    case ADV_FAMILY_RECEIVE:
    case ADV_FAMILY_WAIT:
        return KIND_MESSAGE;
    case ADV_FAMILY_EXCHANGE:
        return KIND_EXCHANGE;
    case ADV_FAMILY_POLL:
        return KIND_POLL;
    case ADV_FAMILY_COLLECTIVE:
        return starts_with(site->call, "MPI_All") || starts_with(site->call, "MPI_Barrier") ||
                       starts_with(site->call, "MPI_Reduce_scatter") ||
                       starts_with(site->call, "MPI_Neighbor")
                   ? KIND_TOGETHER
                   : KIND_ROOTED;
    case ADV_FAMILY_MANAGE:
    case ADV_FAMILY_WINDOW_SYNC:
        return KIND_UNSIZED;
    default:
        return KIND_NO_WAIT;
    }
}

/* Pools are numbered after the sites, since each site also has one of its own. */
static void classify_sites(struct adv_waiting *waiting, const struct adv_table *sites)
{
    struct adv_map first_site = {0};

    waiting->sites = adv_alloc(sites->count, sizeof *waiting->sites);
    for (size_t i = 0; i < sites->count; i++) {
        const struct adv_site_row *row = adv_table_row(sites, i);
        enum kind kind = kind_of(row);
        uint64_t key = kind == KIND_MESSAGE || kind == KIND_POLL ? 1 : (uintptr_t)row->call;

        if (adv_map_get(&first_site, key) < 0)
            adv_map_put(&first_site, key, (int64_t)i);
        waiting->sites[i] = (struct site){
            .kind = kind,
            .pool = sites->count + (size_t)adv_map_get(&first_site, key),
            .to_all = starts_with(row->call, "MPI_Alltoall"),
        };
    }
    adv_map_free(&first_site);
}

static void survey_ranks(struct adv_waiting *waiting, const struct adv_table *ranks)
{
    waiting->bounds = &within_node;
    waiting->world_size = 2;
    for (size_t i = 0; i < ranks->count; i++) {
        const struct adv_rank_row *first = adv_table_row(ranks, 0);
        const struct adv_rank_row *rank = adv_table_row(ranks, i);

        /* The ranks that were not profiled cannot all fit beside those that were. */
        if (rank->host != first->host ||
            (ranks->count < (size_t)rank->world_size && rank->node_cores > 0 &&
             (double)rank->world_size > 2 * (double)rank->node_cores))
            waiting->bounds = &between_nodes;
        if ((double)rank->world_size > waiting->world_size)
            waiting->world_size = (double)rank->world_size;
    }
    waiting->steps = 64 - __builtin_clzll((uint64_t)waiting->world_size - 1);
}

static double least(double a, double b)
{
    return a < b ? a : b;
}

static double most(double a, double b)
{
    return a > b ? a : b;
}

/* Of one call. Waits have a size class and no bytes. */
static double bytes_of(const struct adv_call_row *row)
{
    double from, mean;

    if (row->size_class <= 0 || row->size_class > 64)
        return 0;
    from = (double)(UINT64_C(1) << (row->size_class - 1));
    mean = most((double)row->bytes_sent, (double)row->bytes_received) / most((double)row->calls, 1);
    return mean >= from && mean < 2 * from ? mean : 1.4 * from;
}

static double link_ns(const struct link *link, double bytes)
{
    return link->latency_ns + bytes / link->bytes_per_ns;
}

/* Quickest first. Time that is in no finished call, such as a hung one's, falls to the last. */
static size_t split_calls(const struct adv_call_row *row, struct group *groups)
{
    static const int percents[MOST_GROUPS] = {ADV_QUICKEST_PERCENTS, 100};
    const int64_t sums_ns[MOST_GROUPS] = {
        row->quickest10_ns, row->quickest25_ns, row->quickest50_ns, row->quickest75_ns,
        row->quickest90_ns, row->quickest99_ns, row->time_ns};
    double calls = most((double)row->calls, 1);
    double time_ns = adv_figure_amount(row->time_ns);
    double before_ns = 0;

    if (row->quickest99_ns <= 0) {
        groups[0] = (struct group){calls, time_ns / calls};
        return 1;
    }
    for (size_t i = 0; i < MOST_GROUPS; i++) {
        double sum_ns = least(most((double)sums_ns[i], before_ns), time_ns);

        groups[i].calls = calls * (percents[i] - (i ? percents[i - 1] : 0)) / 100;
        groups[i].mean_ns = (sum_ns - before_ns) / groups[i].calls;
        before_ns = sum_ns;
    }
    return MOST_GROUPS;
}

static uint64_t pool_key(size_t pool, const struct adv_call_row *row)
{
    return adv_pair_key(pool, row->size_class);
}

static void add_to_pool(struct adv_waiting *waiting, uint64_t key, const struct pool *sample)
{
    int64_t found = adv_map_get(&waiting->by_key, key);
    struct pool *pool;

    if (found < 0) {
        waiting->pools = adv_grow(waiting->pools, &waiting->pool_capacity, waiting->pool_count + 1,
                                  sizeof *pool);
        waiting->pools[waiting->pool_count] = *sample;
        adv_map_put(&waiting->by_key, key, (int64_t)waiting->pool_count++);
        return;
    }
    pool = &waiting->pools[found];
    pool->low = least(pool->low, sample->low);
    pool->shortest = least(pool->shortest, sample->shortest);
    pool->rank_count += pool->last_rank != sample->last_rank;
    pool->last_rank = sample->last_rank;
}

static void learn_from(struct adv_waiting *waiting, size_t rank_index,
                       const struct adv_call_row *row)
{
    const struct site *site = &waiting->sites[row->site];
    double bytes = bytes_of(row);
    double unit_ns = link_ns(&waiting->bounds->quick, bytes);
    struct group groups[MOST_GROUPS];
    size_t count = split_calls(row, groups);
    struct pool sample = {.rank_count = 1, .last_rank = rank_index};
    size_t i = 0;

    while (i < count && groups[i].mean_ns < link_ns(&fastest, bytes))
        i++;
    /* The group after one that is too quick may have some such calls too. */
    if (i > 0 && i + 1 < count)
        i++;
    if (i == count)
        return;
    sample.low = groups[i].mean_ns / unit_ns;
    sample.shortest = i == 0 && row->min_ns > 0 ? (double)row->min_ns / unit_ns : sample.low;
    add_to_pool(waiting, pool_key(site->pool, row), &sample);
    add_to_pool(waiting, pool_key((size_t)row->site, row), &sample);
}

static void visit(void *context, size_t rank_index, const struct adv_table *rows)
{
    struct adv_waiting *waiting = context;

    for (size_t i = 0; i < rows->count; i++) {
        const struct adv_call_row *row = adv_table_row(rows, i);
        enum kind kind = waiting->sites[row->site].kind;

        if (row->calls <= 0 || row->time_ns <= 0 || kind == KIND_NO_WAIT)
            continue;
        if (kind == KIND_FINALIZE)
            waiting->finalize_ns =
                least(waiting->finalize_ns, (double)row->time_ns / (double)row->calls);
        else
            learn_from(waiting, rank_index, row);
    }
}

struct adv_waiting *adv_waiting_new(const struct adv_run *run, struct adv_error *err)
{
    struct adv_waiting *waiting = adv_alloc(1, sizeof *waiting);

    waiting->finalize_ns = INFINITY;
    classify_sites(waiting, &run->profile.tables[ADV_SITES]);
    survey_ranks(waiting, &run->profile.tables[ADV_RANKS]);
    if (adv_run_scan(run, ADV_CALLS, visit, waiting, err) == 0)
        return waiting;
    adv_waiting_free(waiting);
    return NULL;
}

void adv_waiting_free(struct adv_waiting *waiting)
{
    if (!waiting)
        return;
    adv_map_free(&waiting->by_key);
    free(waiting->pools);
    free(waiting->sites);
    free(waiting);
}

static const struct pool *find_pool(const struct adv_waiting *waiting, size_t pool,
                                    const struct adv_call_row *row)
{
    int64_t found = adv_map_get(&waiting->by_key, pool_key(pool, row));

    return found < 0 ? NULL : &waiting->pools[found];
}

/* The site's own pool where that is the better guide, else that of all calls like it. */
static const struct pool *pool_of(const struct adv_waiting *waiting, const struct adv_call_row *row,
                                  double unit_ns)
{
    const struct site *site = &waiting->sites[row->site];
    const struct pool *own = find_pool(waiting, (size_t)row->site, row);
    const struct pool *alike = find_pool(waiting, site->pool, row);

    if (!own || !alike)
        return alike;
    /* A site mostly keeps to one communicator, and so to one number of ranks. */
    if (site->kind == KIND_TOGETHER || site->kind == KIND_UNSIZED)
        return own->rank_count > 1 ? own : alike;
    /* An eager send returns before the latency has passed, which its receiver must still pay. */
    return (own->low - alike->low) * unit_ns <= waiting->bounds->slow.latency_ns ? own : alike;
}

/* What one of the row's calls takes if no rank is late. */
static double transfer_ns(const struct adv_waiting *waiting, const struct adv_call_row *row)
{
    const struct site *site = &waiting->sites[row->site];
    const struct bounds *bounds = waiting->bounds;
    double bytes = bytes_of(row);
    double unit_ns = link_ns(&bounds->quick, bytes);
    const struct pool *pool = pool_of(waiting, row, unit_ns);
    double steps = site->kind == KIND_MESSAGE || site->kind == KIND_POLL ? 1
                   : site->kind == KIND_EXCHANGE                         ? 2
                                                                         : waiting->steps + 1;
    double floor_ns = unit_ns + (steps - 1) * bounds->quick.latency_ns;
    double cap_ns = steps * link_ns(&bounds->slow, bytes);
    double seen_ns = pool ? pool->low * unit_ns : INFINITY;

    if (site->kind == KIND_UNSIZED)
        return most(seen_ns, cap_ns);
    /* Among many ranks, each may be the last too seldom for its quickest tenth to show it. */
    if (site->kind == KIND_TOGETHER && pool)
        seen_ns = least(seen_ns, SPREAD_ABOVE_SHORTEST * pool->shortest * unit_ns);
    /* The quickest rank is a leaf of the tree, which sees one step of it. */
    if (site->kind == KIND_ROOTED)
        seen_ns *= waiting->steps;
    if (site->to_all)
        cap_ns += waiting->world_size * bounds->slow.latency_ns;
    return least(most(seen_ns, floor_ns), cap_ns);
}

double adv_waiting_ns(const struct adv_waiting *waiting, const struct adv_call_row *row)
{
    enum kind kind = waiting->sites[row->site].kind;
    double time_ns = adv_figure_amount(row->time_ns);
    struct group groups[MOST_GROUPS];
    double each_ns;
    double sum_ns = 0;

    if (kind == KIND_NO_WAIT)
        return 0;
    if (kind == KIND_FINALIZE)
        return most(time_ns - most((double)row->calls, 1) * waiting->finalize_ns, 0);
    /* A poll that completes a request has that request's size. */
    if (kind == KIND_POLL && row->size_class <= 0)
        return time_ns;
    each_ns = transfer_ns(waiting, row);
    for (size_t i = 0, count = split_calls(row, groups); i < count; i++) {
        if (groups[i].mean_ns > TOLERANCE * each_ns)
            sum_ns += groups[i].calls * (groups[i].mean_ns - each_ns);
    }
    return least(sum_ns, time_ns);
}
