#include "merge/marks.h"

#include "base/intern.h"
#include "base/map.h"
#include "profile/results.h"

ADV_SCHEMA(adv_mark_schema, "marks", ADV_PLACE_RESULT_COLUMNS);

void adv_marks_show(struct adv_store *store, struct adv_table *survey)
{
    struct adv_table marks = {.schema = &adv_mark_schema};
    struct adv_map ids = {0};
    const char *loop = adv_intern("loop");

    adv_store_read(store, ADV_SHELF_PROJECT, 0, &marks, NULL);
    for (size_t i = 0; i < marks.count; i++)
        adv_map_put(&ids, (uint64_t)((struct adv_place_result *)adv_table_row(&marks, i))->id, 1);
    for (size_t i = 0; marks.count && i < survey->count; i++) {
        struct adv_survey_result *row = adv_table_row(survey, i);

        if (row->kind == loop)
            row->marked = adv_map_get(&ids, (uint64_t)row->id) >= 0;
    }
    adv_map_free(&ids);
    adv_table_free(&marks);
}
