#include "analysis/vector.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/figures.h"
#include "analysis/programs.h"
#include "base/hash.h"
#include "base/memory.h"

/* A loop is vectorized if more than this share of its arithmetic is packed. */
#define MOSTLY 0.5

struct adv_loop_copy {
    struct adv_mix_cells mix;
    double cpu_ns;
    uint64_t loop;    /* its key in loops */
    int64_t previous; /* another copy of the same loop, or -1 */
};

static int64_t innermost_loop(const struct adv_profile *profile, int64_t scope)
{
    while (scope >= 0) {
        const struct adv_scope_row *row = adv_profile_row(profile, ADV_SCOPES, scope);
        const struct adv_place_row *place = adv_profile_row(profile, ADV_PLACES, row->place);

        if (place->kind && strcmp(place->kind, "loop") == 0)
            return row->place;
        scope = row->parent;
    }
    return ADV_NULL;
}

static struct adv_loop_copy *find_copy(struct adv_vectors *vectors, uint64_t loop,
                                       const struct adv_mix_cells *mix)
{
    uint64_t key = adv_hash_bytes(adv_hash_mix(0, loop), mix, sizeof *mix);
    int64_t index = adv_map_get(&vectors->copies, key);

    if (index < 0) {
        index = (int64_t)vectors->copies.count;
        vectors->items =
            adv_grow(vectors->items, &vectors->capacity, (size_t)index + 1, sizeof *vectors->items);
        vectors->items[index] =
            (struct adv_loop_copy){*mix, 0, loop, adv_map_get(&vectors->loops, loop)};
        adv_map_put(&vectors->copies, key, index);
        adv_map_put(&vectors->loops, loop, index);
    }
    return &vectors->items[index];
}

void adv_vectors_add(struct adv_vectors *vectors, size_t program, int64_t context, double cpu_ns)
{
    const struct adv_profile *profile = vectors->profile;
    const struct adv_context_row *frame = adv_profile_row(profile, ADV_CONTEXTS, context);
    const struct adv_location_row *location = adv_profile_row(profile, ADV_LOCATIONS, frame->point);
    struct adv_mix_cells mix = ADV_MIX_OF(location);
    int64_t place = mix.instructions > 0 ? innermost_loop(profile, location->scope) : ADV_NULL;

    vectors->cpu_ns += cpu_ns;
    if (place >= 0 && cpu_ns > 0)
        find_copy(vectors, adv_pair_key(program, place), &mix)->cpu_ns += cpu_ns;
}

/* NaN without operations. */
static double packed_share(const struct adv_mix_cells *mix)
{
    return adv_figure_fraction(adv_figure_amount(mix->packed_operations),
                               adv_figure_amount(mix->operations));
}

/* Over copies from latest back; NaN if none has operations. */
static double weighted_share(const struct adv_loop_copy *copies, int64_t latest)
{
    double packed_ns = 0;
    double all_ns = 0;

    for (int64_t at = latest; at >= 0; at = copies[at].previous) {
        if (copies[at].mix.operations > 0) {
            packed_ns += copies[at].cpu_ns * packed_share(&copies[at].mix);
            all_ns += copies[at].cpu_ns;
        }
    }
    return adv_figure_fraction(packed_ns, all_ns);
}

/* The heaviest copy of those that bear out the verdict. */
static const struct adv_mix_cells *typical_mix(const struct adv_loop_copy *copies, int64_t latest,
                                               bool vectorized)
{
    int64_t best = latest;
    double best_ns = 0;

    for (int64_t at = latest; at >= 0; at = copies[at].previous) {
        if ((packed_share(&copies[at].mix) > MOSTLY) == vectorized && copies[at].cpu_ns > best_ns) {
            best = at;
            best_ns = copies[at].cpu_ns;
        }
    }
    return &copies[best].mix;
}

static void describe(const struct adv_loop_copy *copies, int64_t latest,
                     struct adv_survey_result *row)
{
    const struct adv_mix_cells *mix;

    row->packed_fraction = weighted_share(copies, latest);
    row->vectorized = row->packed_fraction > MOSTLY;
    mix = typical_mix(copies, latest, row->vectorized);
    row->isa = row->vectorized ? mix->isa : NULL;
    row->vector_bits = row->vectorized ? mix->vector_bits : ADV_NULL;
    row->data_types = mix->data_types;
    row->fma = mix->fma;
    row->obstacles = mix->obstacles;
    row->has_arithmetic = mix->has_arithmetic;
}

void adv_vectors_report(const struct adv_vectors *vectors, size_t program, int64_t place,
                        struct adv_survey_result *row)
{
    const struct adv_place_row *code = adv_profile_row(vectors->profile, ADV_PLACES, place);
    int64_t latest = adv_map_get(&vectors->loops, adv_pair_key(program, place));

    row->innermost = code->innermost;
    row->compiler = code->compiler;
    row->compiler_flags = code->compiler_flags;
    row->optimized = code->optimized;
    row->has_lines = code->has_lines;
    if (latest >= 0)
        describe(vectors->items, latest, row);
    else if (code->instructions > 0)
        describe(&(struct adv_loop_copy){.mix = ADV_MIX_OF(code), .cpu_ns = 1, .previous = -1}, 0,
                 row);
}

double adv_vectors_fraction(const struct adv_vectors *vectors)
{
    const struct adv_table *places = &vectors->profile->tables[ADV_PLACES];
    double vectorized_ns = 0;
    bool known = false;

    for (size_t i = 0; i < places->count && !known; i++)
        known = ((const struct adv_place_row *)adv_table_row(places, i))->has_lines >= 0;
    for (int64_t i = 0; i < (int64_t)vectors->copies.count; i++) {
        if (adv_map_get(&vectors->loops, vectors->items[i].loop) != i ||
            !(weighted_share(vectors->items, i) > MOSTLY))
            continue;
        for (int64_t at = i; at >= 0; at = vectors->items[at].previous)
            vectorized_ns += vectors->items[at].cpu_ns;
    }
    return known ? adv_figure_fraction(vectorized_ns, vectors->cpu_ns) : NAN;
}

void adv_vectors_free(struct adv_vectors *vectors)
{
    adv_map_free(&vectors->loops);
    adv_map_free(&vectors->copies);
    free(vectors->items);
}
