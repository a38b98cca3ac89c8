#include "analysis/heat.h"

#include <stdlib.h>

#include "analysis/figures.h"
#include "analysis/tree.h"
#include "base/intern.h"
#include "base/memory.h"

struct pass {
    struct adv_heat *heat;
    size_t capacity;
    const struct adv_programs *programs;
    struct adv_tree tree;
    struct adv_map known; /* by program and point */
};

static struct adv_hit *find_hit(struct pass *pass, size_t program, int64_t point)
{
    struct adv_heat *heat = pass->heat;
    int64_t found = adv_map_get(&pass->known, adv_pair_key(program, point));

    if (found >= 0)
        return &heat->hits[found];
    heat->hits = adv_grow(heat->hits, &pass->capacity, heat->count + 1, sizeof *heat->hits);
    heat->hits[heat->count] = (struct adv_hit){.program = program, .point = point};
    adv_map_put(&pass->known, adv_pair_key(program, point), (int64_t)heat->count);
    return &heat->hits[heat->count++];
}

static void visit(void *data, size_t rank_index, const struct adv_table *rows)
{
    struct pass *pass = data;
    const struct adv_profile *profile = pass->tree.profile;
    size_t program = pass->programs->members[rank_index].program;

    for (size_t i = 0; i < rows->count; i++) {
        const struct adv_sample_row *sample = adv_table_row(rows, i);
        const struct adv_context_row *context =
            adv_profile_row(profile, ADV_CONTEXTS, sample->context);
        const struct adv_point_row *point = adv_profile_row(profile, ADV_POINTS, context->point);
        int64_t node = adv_tree_node(&pass->tree, program, sample->context);
        struct adv_hit *hit;

        if (sample->cpu_ns <= 0 || point->kind != ADV_POINT_CODE || pass->tree.nodes[node].is_mpi)
            continue;
        hit = find_hit(pass, program, context->point);
        hit->cpu_ns += (double)sample->cpu_ns;
        hit->samples = adv_figure_add(hit->samples, sample->samples);
    }
}

static int hottest_first(const void *left, const void *right)
{
    const struct adv_hit *a = left;
    const struct adv_hit *b = right;

    if (a->cpu_ns != b->cpu_ns)
        return a->cpu_ns > b->cpu_ns ? -1 : 1;
    return (a->point > b->point) - (a->point < b->point);
}

int adv_heat_measure(struct adv_heat *heat, const struct adv_run *run,
                     const struct adv_programs *programs, struct adv_error *err)
{
    struct pass pass = {.heat = heat, .programs = programs, .tree = {.profile = &run->profile}};
    int rc;

    *heat = (struct adv_heat){0};
    rc = adv_run_scan(run, ADV_SAMPLES, visit, &pass, err);
    if (heat->count)
        qsort(heat->hits, heat->count, sizeof *heat->hits, hottest_first);
    adv_tree_free(&pass.tree);
    adv_map_free(&pass.known);
    return rc;
}

static const struct adv_scope_row *scope_of(const struct adv_profile *profile, int64_t point)
{
    const struct adv_location_row *location = adv_profile_row(profile, ADV_LOCATIONS, point);

    return adv_profile_row(profile, ADV_SCOPES, location->scope);
}

int64_t adv_heat_place(const struct adv_profile *profile, int64_t point)
{
    return scope_of(profile, point)->place;
}

int64_t adv_heat_within(const struct adv_profile *profile, int64_t point)
{
    const struct adv_place_row *places = adv_profile_row(profile, ADV_PLACES, 0);
    const struct adv_scope_row *scope = scope_of(profile, point);
    const char *loop = adv_intern("loop");

    while (places[scope->place].kind != loop && scope->parent >= 0)
        scope = adv_profile_row(profile, ADV_SCOPES, scope->parent);
    return scope->place;
}
