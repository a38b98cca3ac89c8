#include "cli/event_list.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/intern.h"
#include "base/log.h"
#include "cli/spelling.h"

#define LONGEST_NAME 200

/* Events are known in either case. */
struct search {
    struct adv_nearest nearest;
    const char *found; /* as it was offered */
};

static const char *lower_case(const char *name)
{
    char lower[ADV_NAME_SIZE];

    adv_spelling_plain(name, strlen(name), lower);
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return adv_intern(lower);
}

static void consider(void *context, const char *name)
{
    struct search *search = context;
    const char *before = search->nearest.name;

    adv_nearest_offer(&search->nearest, lower_case(name));
    if (search->nearest.name != before)
        search->found = name;
}

static int add_event(const char *name, struct adv_event_list *list, struct adv_error *err)
{
    struct search search = {.nearest.typed = lower_case(name)};
    struct adv_event_code code;
    struct adv_error cause;

    for (size_t i = 0; i < list->count; i++) {
        if (strcasecmp(list->items[i].name, name) == 0)
            return 0;
    }
    if (list->count == ADV_MAX_EVENTS)
        return adv_error_set(err, "--events: there can be at most %d", ADV_MAX_EVENTS);
    if (adv_event_encode(name, &code, &cause) < 0) {
        adv_event_offer_names(name, consider, &search);
        return adv_error_set(err, "--events: unknown event '%s' (%s); did you mean '%s'?", name,
                             cause.text, search.found);
    }
    adv_log_detail("event %s has type %" PRIu32 " and config 0x%" PRIx64, name, code.type,
                   code.config);
    list->items[list->count++] = code;
    return 0;
}

int adv_event_list_parse(const char *text, struct adv_event_list *list, struct adv_error *err)
{
    list->count = 0;
    for (const char *at = text; at;) {
        size_t size;

        at += strspn(at, " ");
        size = strcspn(at, ",");
        if (size == 0 || size > LONGEST_NAME)
            return adv_error_set(err, "--events takes names between commas, not '%.200s'", text);
        if (add_event(adv_intern_bytes(at, size), list, err) < 0)
            return -1;
        at = at[size] ? at + size + 1 : NULL;
    }
    return 0;
}
