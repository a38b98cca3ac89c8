#include "report/doubts.h"

#include <string.h>

#include "base/intern.h"
#include "profile/profile.h"
#include "report/numbers.h"

#define FEW_SAMPLES 100
#define LEAST_WHOLE_STACKS 0.95
#define MOST_UNSAMPLED 0.2
#define MOST_QUEUED 0.1

static double unsampled_fraction(const struct adv_table *survey)
{
    for (size_t i = 0; i < survey->count; i++) {
        const struct adv_survey_result *place = adv_table_row(survey, i);
        if (place->function && strcmp(place->function, ADV_MARKER_REMAINDER) == 0)
            return place->self_fraction;
    }
    return 0;
}

static void add(struct adv_buffer *list, const char *figure, const char *words)
{
    adv_buffer_printf(list, "%s%s%s", list->size ? "; " : "", figure, words);
}

void adv_doubts_append(struct adv_buffer *out, const struct adv_run_result *run,
                       const struct adv_table *survey, double queued_fraction)
{
    double unsampled = unsampled_fraction(survey);
    struct adv_buffer list = {0};

    if (run->samples > 0 && queued_fraction > MOST_QUEUED)
        add(&list, "a crowded machine",
            adv_intern_format(" (no CPU for %s of the time)",
                              adv_number_percent(queued_fraction, 0).text));
    if (run->profiled_count < run->world_size)
        add(&list, "", "not all ranks were profiled");
    if (run->samples > 0 && run->samples < FEW_SAMPLES)
        add(&list, "", "few samples");
    if (run->samples_lost > 0)
        add(&list, adv_number_count(run->samples_lost).text, " samples lost");
    if (run->stacks_complete < LEAST_WHOLE_STACKS)
        add(&list, adv_number_percent(1 - run->stacks_complete, 0).text,
            " of stacks are incomplete");
    if (run->samples > 0 && unsampled > MOST_UNSAMPLED)
        add(&list, adv_number_percent(unsampled, 0).text,
            " of CPU time is in the kernel or unsampled");
    if (list.size > 0)
        adv_buffer_printf(out, "%sCaution: %s.", out->size ? " " : "", list.bytes);
    adv_buffer_free(&list);
}
