#include "analysis/remarks.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"

#define RANGES_NAMED 4

void adv_remarks_add(struct adv_remarks *remarks, const char *text, int64_t rank)
{
    int64_t found = adv_map_get(&remarks->by_text, (uintptr_t)text);

    if (found < 0) {
        found = (int64_t)remarks->count++;
        remarks->items =
            adv_grow(remarks->items, &remarks->capacity, remarks->count, sizeof *remarks->items);
        remarks->items[found].text = text;
        adv_map_put(&remarks->by_text, (uintptr_t)text, found);
    }
    if (rank >= 0)
        adv_rankset_add(&remarks->items[found].ranks, rank, rank);
}

void adv_remarks_free(struct adv_remarks *remarks)
{
    for (size_t i = 0; i < remarks->count; i++)
        adv_rankset_free(&remarks->items[i].ranks);
    free(remarks->items);
    adv_map_free(&remarks->by_text);
}

void adv_remark_name_ranks(const struct adv_remark *remark, struct adv_buffer *out)
{
    struct adv_rankset named = remark->ranks;
    int64_t size = adv_rankset_size(&remark->ranks);

    if (named.count > RANGES_NAMED)
        named.count = RANGES_NAMED;
    adv_buffer_printf(out, "rank%s %s", size == 1 ? "" : "s", adv_rankset_text(&named));
    if (named.count < remark->ranks.count)
        adv_buffer_printf(out, " and %" PRId64 " more", size - adv_rankset_size(&named));
}
