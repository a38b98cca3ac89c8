#include "analysis/calls.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/figures.h"
#include "base/intern.h"
#include "base/memory.h"
#include "profile/shared.h"

/* The accounts that the calls from one site, or the samples in one context, go to. */
struct route {
    size_t function;
    size_t site;
    int64_t address;
    bool setup;
};

struct pass {
    struct adv_calls *calls;
    const struct adv_profile *profile;
    const struct adv_programs *programs;
    struct adv_stacks *stacks;
    struct route *routes;
    size_t route_count;
    size_t route_capacity;
    struct adv_map by_site; /* routes, by program and site */
    struct adv_map by_context;
    struct adv_map sizes; /* accounts, by route and size class */
};

static const char *module_name(const struct adv_profile *profile, int64_t module)
{
    const struct adv_module_row *row;
    const char *slash;

    if (module < 0)
        return NULL;
    row = adv_profile_row(profile, ADV_MODULES, module);
    slash = row->path ? strrchr(row->path, '/') : NULL;
    return slash ? adv_intern(slash + 1) : row->path;
}

/* The compiler may copy a call, so a line is one site. Without a line, only the address tells. */
static size_t open_site(struct pass *pass, struct adv_ledger_key key, int64_t caller)
{
    int64_t address = ADV_NULL;

    if (caller >= 0) {
        const struct adv_point_row *point = adv_profile_row(pass->profile, ADV_POINTS, caller);
        const struct adv_location_row *at = adv_profile_row(pass->profile, ADV_LOCATIONS, caller);

        address = point->address;
        key.function = at->function;
        key.module = module_name(pass->profile, point->module);
        key.file = at->file;
        key.line = at->line > 0 ? at->line : ADV_NULL;
        key.address = at->line > 0 ? ADV_NULL : address;
    }
    return adv_ledger_open(&pass->calls->sites, &key, address);
}

/* key has the program and the call; caller is a point, or ADV_NULL. */
static int64_t add_route(struct pass *pass, struct adv_ledger_key key, int64_t caller)
{
    struct route route = {.setup = key.setup};

    key.line = key.address = ADV_NULL;
    route.function = adv_ledger_open(&pass->calls->functions, &key, ADV_NULL);
    route.site = open_site(pass, key, caller);
    route.address = pass->calls->sites.accounts[route.site].lowest_address;
    pass->routes =
        adv_grow(pass->routes, &pass->route_capacity, pass->route_count + 1, sizeof route);
    pass->routes[pass->route_count] = route;
    return (int64_t)pass->route_count++;
}

static size_t size_account(struct pass *pass, int64_t route_index, int64_t size_class)
{
    uint64_t pair = adv_pair_key((size_t)route_index, size_class);
    int64_t account = adv_map_get(&pass->sizes, pair);

    if (account < 0) {
        const struct route *route = &pass->routes[route_index];
        struct adv_ledger_key key =
            *(struct adv_ledger_key *)adv_table_row(&pass->calls->sites.keys, route->site);

        key.size_class = size_class;
        account = (int64_t)adv_ledger_open(&pass->calls->sizes, &key, route->address);
        adv_map_put(&pass->sizes, pair, account);
    }
    return (size_t)account;
}

static void book(struct pass *pass, size_t rank_index, int64_t route_index,
                 const struct adv_call_row *row)
{
    const struct route *route = &pass->routes[route_index];
    struct adv_rank_mpi *rank = &pass->calls->ranks[rank_index];
    size_t position = pass->programs->members[rank_index].position;
    double wait_ns =
        rank->basis == ADV_BASIS_COUNTED ? adv_waiting_ns(pass->calls->waiting, row) : NAN;

    adv_ledger_add(&pass->calls->functions, route->function, position, row, wait_ns);
    adv_ledger_add(&pass->calls->sites, route->site, position, row, wait_ns);
    /* A call that was seen open leaves an empty row behind, if it ends in another size class. */
    if (rank->basis == ADV_BASIS_COUNTED && (row->calls > 0 || row->time_ns > 0))
        adv_ledger_add(&pass->calls->sizes, size_account(pass, route_index, row->size_class),
                       position, row, wait_ns);
    rank->time_ns += adv_figure_amount(row->time_ns);
    rank->wait_ns += wait_ns;
    if (route->setup) {
        rank->setup_ns += adv_figure_amount(row->time_ns);
        rank->setup_wait_ns += wait_ns;
    }
}

static int64_t route_of_site(struct pass *pass, size_t program, int64_t site_index)
{
    int64_t route = adv_map_get(&pass->by_site, adv_pair_key(program, site_index));

    if (route < 0) {
        const struct adv_site_row *site = adv_profile_row(pass->profile, ADV_SITES, site_index);
        struct adv_ledger_key key = {.program = (int64_t)program,
                                     .setup = site->family == ADV_FAMILY_SETUP,
                                     .call = site->call};
        route = add_route(pass, key, site->point);
        adv_map_put(&pass->by_site, adv_pair_key(program, site_index), route);
        adv_map_put(&pass->calls->site_by_site, adv_pair_key(program, site_index),
                    (int64_t)pass->routes[route].site);
    }
    return route;
}

static enum adv_basis basis_of(const struct pass *pass, size_t rank_index, bool has_calls)
{
    const struct adv_rank_row *rank =
        adv_profile_row(pass->profile, ADV_RANKS, (int64_t)rank_index);

    if (rank->mpi_state != ADV_MPI_FOREIGN && (has_calls || rank->mpi_state > ADV_MPI_UNSEEN))
        return ADV_BASIS_COUNTED;
    if (pass->stacks->samples_mpi[rank_index])
        return ADV_BASIS_SAMPLED;
    return rank->mpi_state == ADV_MPI_FOREIGN ? ADV_BASIS_UNKNOWN : ADV_BASIS_NONE;
}

static void visit_calls(void *context, size_t rank_index, const struct adv_table *rows)
{
    struct pass *pass = context;
    size_t program = pass->programs->members[rank_index].program;
    enum adv_basis basis = basis_of(pass, rank_index, rows->count > 0);

    pass->calls->ranks[rank_index].basis = basis;
    for (size_t i = 0; basis == ADV_BASIS_COUNTED && i < rows->count; i++) {
        const struct adv_call_row *row = adv_table_row(rows, i);
        book(pass, rank_index, route_of_site(pass, program, row->site), row);
    }
}

/* Samples have no family, only the function's name. */
static bool is_setup(const char *call)
{
    static const char *const names[] = {"MPI_Init", "MPI_Init_thread", "MPI_Finalize", "MPI_Abort"};

    for (size_t i = 0; call && i < ADV_LENGTH(names); i++) {
        if (strcmp(call, names[i]) == 0)
            return true;
    }
    return false;
}

static const struct adv_node *node_of(struct pass *pass, size_t program, int64_t context)
{
    int64_t node = adv_tree_node(&pass->stacks->tree, program, context);

    return &pass->stacks->tree.nodes[node];
}

/* The point of the innermost frame outside MPI, or ADV_NULL. */
static int64_t caller_of(struct pass *pass, size_t program, int64_t context)
{
    while (context >= 0) {
        const struct adv_context_row *row = adv_profile_row(pass->profile, ADV_CONTEXTS, context);
        if (!node_of(pass, program, context)->is_mpi)
            return row->point;
        context = row->parent;
    }
    return ADV_NULL;
}

static int64_t route_of_context(struct pass *pass, size_t program, int64_t context)
{
    int64_t route = adv_map_get(&pass->by_context, adv_pair_key(program, context));

    if (route < 0) {
        const struct adv_place_row *place =
            adv_profile_row(pass->profile, ADV_PLACES, node_of(pass, program, context)->place);
        struct adv_ledger_key key = {.program = (int64_t)program,
                                     .sampled = true,
                                     .setup = is_setup(place->function),
                                     .call = place->function};
        route = add_route(pass, key, caller_of(pass, program, context));
        adv_map_put(&pass->by_context, adv_pair_key(program, context), route);
        adv_map_put(&pass->calls->site_by_context, adv_pair_key(program, context),
                    (int64_t)pass->routes[route].site);
    }
    return route;
}

static void visit_samples(void *context, size_t rank_index, const struct adv_table *rows)
{
    struct pass *pass = context;
    size_t program = pass->programs->members[rank_index].program;

    if (pass->calls->ranks[rank_index].basis != ADV_BASIS_SAMPLED)
        return;
    for (size_t i = 0; i < rows->count; i++) {
        const struct adv_sample_row *sample = adv_table_row(rows, i);
        struct adv_call_row row = {.calls = ADV_NULL,
                                   .bytes_sent = ADV_NULL,
                                   .bytes_received = ADV_NULL,
                                   .time_ns = adv_figure_add(sample->cpu_ns, sample->blocked_ns)};
        if (node_of(pass, program, sample->context)->is_mpi)
            book(pass, rank_index, route_of_context(pass, program, sample->context), &row);
    }
}

/* If one rank of a program was sampled in MPI, the others have MPI too. Was any sampled? */
static bool extend_to_peers(struct pass *pass)
{
    size_t count = pass->profile->tables[ADV_RANKS].count;
    bool *sampled = adv_alloc(pass->programs->count, sizeof *sampled);
    struct adv_rank_mpi *ranks = pass->calls->ranks;
    bool any = false;

    for (size_t i = 0; i < count; i++) {
        if (ranks[i].basis == ADV_BASIS_SAMPLED)
            any = sampled[pass->programs->members[i].program] = true;
    }
    for (size_t i = 0; i < count; i++) {
        if (ranks[i].basis == ADV_BASIS_NONE && sampled[pass->programs->members[i].program])
            ranks[i].basis = ADV_BASIS_UNKNOWN;
    }
    free(sampled);
    return any;
}

struct adv_calls *adv_calls_new(const struct adv_run *run, const struct adv_programs *programs,
                                struct adv_stacks *stacks, struct adv_error *err)
{
    struct adv_calls *calls = adv_alloc(1, sizeof *calls);
    struct pass pass = {
        .calls = calls, .profile = &run->profile, .programs = programs, .stacks = stacks};
    int rc;

    adv_ledger_init(&calls->functions);
    adv_ledger_init(&calls->sites);
    adv_ledger_init(&calls->sizes);
    calls->ranks = adv_alloc(run->profile.tables[ADV_RANKS].count, sizeof *calls->ranks);
    calls->waiting = adv_waiting_new(run, err);
    rc = calls->waiting ? adv_run_scan(run, ADV_CALLS, visit_calls, &pass, err) : -1;
    if (rc == 0 && extend_to_peers(&pass))
        rc = adv_run_scan(run, ADV_SAMPLES, visit_samples, &pass, err);
    free(pass.routes);
    adv_map_free(&pass.by_site);
    adv_map_free(&pass.sizes);
    adv_map_free(&pass.by_context);
    if (rc == 0)
        return calls;
    adv_calls_free(calls);
    return NULL;
}

void adv_calls_free(struct adv_calls *calls)
{
    if (!calls)
        return;
    adv_ledger_free(&calls->functions);
    adv_ledger_free(&calls->sites);
    adv_ledger_free(&calls->sizes);
    adv_waiting_free(calls->waiting);
    adv_map_free(&calls->site_by_site);
    adv_map_free(&calls->site_by_context);
    free(calls->ranks);
    free(calls);
}
