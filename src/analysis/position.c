#include "analysis/position.h"

#include <string.h>

#include "analysis/figures.h"
#include "base/intern.h"
#include "profile/shared.h"

static const struct adv_place_row *place_at(const struct adv_profile *profile, int64_t point)
{
    const struct adv_location_row *location = adv_profile_row(profile, ADV_LOCATIONS, point);
    const struct adv_scope_row *scope = adv_profile_row(profile, ADV_SCOPES, location->scope);

    return adv_profile_row(profile, ADV_PLACES, scope->place);
}

static bool is_mpi(const struct adv_place_row *place)
{
    return place->kind && strcmp(place->kind, "mpi") == 0;
}

/* What a stack comes down to. */
struct standing {
    const struct adv_place_row *call; /* the outermost MPI call, or NULL */
    int64_t point; /* the call's caller, else the innermost frame outside runtimes, else the leaf */
};

static struct standing read_stack(const struct adv_profile *profile, int64_t context)
{
    struct standing standing = {NULL, ADV_NULL};
    bool settled = false;

    while (context >= 0) {
        const struct adv_context_row *frame = adv_profile_row(profile, ADV_CONTEXTS, context);
        const struct adv_place_row *place = place_at(profile, frame->point);

        if (is_mpi(place)) {
            standing = (struct standing){place, ADV_NULL};
            settled = false;
        } else if (!settled && (standing.point < 0 || place->runtime <= 0)) {
            standing.point = frame->point;
            settled = place->runtime <= 0;
        }
        context = frame->parent;
    }
    return standing;
}

static void at_call(const struct adv_profile *profile, const char *kind, const char *call,
                    int64_t point, struct adv_rank_result *row)
{
    const struct adv_location_row *location;

    row->last_kind = adv_intern(kind);
    row->last_call = call;
    if (point < 0)
        return;
    location = adv_profile_row(profile, ADV_LOCATIONS, point);
    row->last_function = location->function;
    row->last_module = place_at(profile, point)->module;
    row->last_file = location->file;
    row->last_line = location->line;
}

static void in_code(const struct adv_place_row *place, struct adv_rank_result *row)
{
    row->last_kind = place->kind;
    row->last_function = place->function;
    row->last_module = place->module;
    row->last_file = place->file;
    row->last_line = place->line;
    row->last_id = place->id;
}

void adv_position_report(const struct adv_profile *profile, const struct adv_rank_row *rank,
                         struct adv_rank_result *row)
{
    const struct adv_site_row *site =
        rank->last_site < 0 ? NULL : adv_profile_row(profile, ADV_SITES, rank->last_site);
    struct standing stack = read_stack(profile, rank->last_context);

    if (site && rank->last_call_ns >= 0) {
        at_call(profile, "mpi", site->call, site->point, row);
        row->last_call_s = adv_figure_seconds(rank->last_call_ns);
    } else if (stack.point >= 0 && !stack.call) {
        in_code(place_at(profile, stack.point), row);
    } else if (site && !(stack.call && site->family == ADV_FAMILY_POLL)) {
        /* A stack that is in MPI is out of date, since the layer says that the call is over. Of a
         * poll it does not say so. */
        at_call(profile, "after-mpi", site->call, site->point, row);
    } else if (stack.call) {
        at_call(profile, "mpi", stack.call->function, stack.point, row);
    }
    if (row->last_kind)
        row->last_age_s = adv_figure_seconds(rank->last_age_ns);
}
