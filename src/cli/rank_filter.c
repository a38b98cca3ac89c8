#include "cli/rank_filter.h"

#include "base/map.h"

struct filter {
    const struct adv_ranklist *list;
    struct adv_map hosts_seen;
};

static bool keep(void *context, const struct adv_rank_row *rank)
{
    struct filter *filter = context;
    bool first = adv_map_get(&filter->hosts_seen, (uintptr_t)rank->host) < 0;

    adv_map_put(&filter->hosts_seen, (uintptr_t)rank->host, 0);
    return adv_ranklist_selects(
        filter->list, &(struct adv_rank_place){rank->rank, rank->world_size, first, rank->host});
}

int adv_rank_filter_apply(struct adv_view *view, const struct adv_ranklist *list,
                          struct adv_error *err)
{
    struct filter filter = {.list = list};
    int rc = adv_view_narrow(view, keep, &filter, err);

    adv_map_free(&filter.hosts_seen);
    return rc;
}
