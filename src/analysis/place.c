#include <string.h>

#include "analysis/builders.h"

void *adv_place_report(const struct adv_profile *profile, int64_t place, struct adv_table *out)
{
    const struct adv_place_row *row = adv_profile_row(profile, ADV_PLACES, place);
    struct adv_place_result result = {
        .id = row->id,
        .kind = row->kind,
        .function = row->function,
        .module = row->module,
        .file = row->file,
        .line = row->line > 0 ? row->line : ADV_NULL,
        .address = row->address,
        .offset = row->offset,
    };

    return memcpy(adv_table_add(out, NULL), &result, sizeof result);
}
