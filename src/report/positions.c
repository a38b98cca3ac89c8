#include "report/positions.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/intern.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/rankset.h"
#include "report/grid.h"
#include "report/heading.h"
#include "report/names.h"
#include "report/numbers.h"

#define RANKS_ROOM 16
#define LEAST_LABEL_ROOM 20

struct group {
    const struct adv_rank_result *first;
    struct adv_rankset ranks;
    int64_t size;
    double call_s; /* the longest */
    double age_s;  /* the oldest */
};

struct groups {
    struct group *items;
    size_t count;
    size_t capacity;
};

const char *adv_position_label(const struct adv_rank_result *rank, size_t room)
{
    struct adv_callsite_result site = {.call = rank->last_call,
                                       .function = rank->last_function,
                                       .module = rank->last_module,
                                       .file = rank->last_file,
                                       .line = rank->last_line};
    struct adv_place_result place = {.kind = rank->last_kind,
                                     .function = rank->last_function,
                                     .module = rank->last_module,
                                     .file = rank->last_file,
                                     .line = rank->last_line,
                                     .address = ADV_NULL,
                                     .offset = ADV_NULL};

    if (!rank->last_kind)
        return NULL;
    if (!rank->last_call)
        return adv_name_label(&place, room);
    if (strcmp(rank->last_kind, "mpi") != 0)
        site.call = adv_intern_format("after %s", site.call);
    return adv_name_call(&site, room);
}

/* In a deadlock the few ranks that stand apart are the ones to look at. */
static int compare_groups(const void *a, const void *b)
{
    const struct group *x = a;
    const struct group *y = b;

    if (x->size != y->size)
        return x->size < y->size ? -1 : 1;
    return (x->first > y->first) - (x->first < y->first);
}

static double greater(double a, double b)
{
    return isnan(a) || b > a ? b : a;
}

static void gather(struct groups *groups, const struct adv_table *ranks)
{
    struct adv_map by_label = {0};

    for (size_t i = 0; i < ranks->count; i++) {
        const struct adv_rank_result *rank = adv_table_row(ranks, i);
        const char *label = adv_position_label(rank, ADV_ANY_WIDTH);
        int64_t index = label ? adv_map_get(&by_label, (uintptr_t)label) : -1;
        struct group *group;

        if (!label || rank->rank < 0)
            continue;
        if ((size_t)index >= groups->count) {
            index = (int64_t)groups->count++;
            groups->items =
                adv_grow(groups->items, &groups->capacity, groups->count, sizeof *groups->items);
            groups->items[index] = (struct group){.first = rank, .call_s = NAN, .age_s = NAN};
            adv_map_put(&by_label, (uintptr_t)label, index);
        }
        group = &groups->items[index];
        adv_rankset_add(&group->ranks, rank->rank, rank->rank);
        group->size++;
        group->call_s = greater(group->call_s, rank->last_call_s);
        group->age_s = greater(group->age_s, rank->last_age_s);
    }
    adv_map_free(&by_label);
    if (groups->count)
        qsort(groups->items, groups->count, sizeof *groups->items, compare_groups);
}

static const char *name_ranks(const struct group *group)
{
    const char *list = adv_rankset_text(&group->ranks);

    if (strlen(list) <= RANKS_ROOM)
        return list;
    return adv_intern_format("%" PRId64 " and %" PRId64 " more", group->first->rank,
                             group->size - 1);
}

static void add_row(struct adv_grid *grid, const struct group *group, size_t room)
{
    adv_grid_left(grid, adv_intern_format("  %s", adv_position_label(group->first, room)));
    adv_grid_left(grid, name_ranks(group));
    adv_grid_right(grid, adv_number_rounded(group->call_s, 1).text);
    adv_grid_right(grid, adv_number_rounded(group->age_s, 1).text);
}

/* The smallest groups, and the largest. */
static void add_rows(struct adv_grid *grid, const struct groups *groups, size_t shown, size_t room)
{
    adv_grid_left(grid, "Last seen in");
    adv_grid_left(grid, "ranks");
    adv_grid_right(grid, "for s");
    adv_grid_right(grid, "age s");
    for (size_t i = 0; i < shown; i++)
        add_row(grid, &groups->items[i + 1 < shown ? i : groups->count - 1], room);
}

void adv_positions_append(struct adv_buffer *out, const struct adv_table *ranks, size_t max_rows)
{
    struct adv_grid grid = {.columns = 4};
    struct groups groups = {0};
    size_t shown;

    gather(&groups, ranks);
    if (groups.count == 0)
        return;
    shown = groups.count > max_rows ? max_rows - 1 : groups.count;
    for (size_t room = ADV_SCREEN_COLUMNS; room >= LEAST_LABEL_ROOM; room--) {
        adv_grid_free(&grid);
        add_rows(&grid, &groups, shown, room);
        if (adv_grid_width(&grid) <= ADV_SCREEN_COLUMNS)
            break;
    }
    adv_buffer_printf(out, "\n");
    adv_grid_print(&grid, out);
    if (shown < groups.count)
        adv_buffer_printf(out, "  and %zu more places, which the ranks report shows\n",
                          groups.count - shown);
    adv_grid_free(&grid);
    for (size_t i = 0; i < groups.count; i++)
        adv_rankset_free(&groups.items[i].ranks);
    free(groups.items);
}
