#include "slurm/ranklist.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/intern.h"
#include "base/memory.h"
#include "slurm/hostlist.h"

#define NODE_PREFIX "node:"

enum { MAX_LIST_BYTES = 1 << 17 };

enum kind { RANGE, ALL, LAST, PER_NODE, HOSTS };

struct item {
    enum kind kind;
    const char *text; /* interned, or the bytes of joined */
    struct adv_buffer joined;
    int64_t first;
    int64_t last;
    int64_t step;
};

struct adv_ranklist {
    struct item *items;
    size_t count;
    size_t capacity;
};

static const char *hosts_of(const struct item *item)
{
    return item->text + strlen(NODE_PREFIX);
}

/* What follows the number, or NULL. One that is too large sets errno. */
static const char *read_number(const char *text, int64_t *number)
{
    char *end;

    *number = strtoll(text, &end, 10);
    return isdigit((unsigned char)*text) ? end : NULL;
}

static int parse_range(struct item *item, struct adv_error *err)
{
    const char *at;

    errno = 0;
    at = read_number(item->text, &item->first);
    item->last = item->first;
    item->step = 1;
    if (at && *at == '-') {
        at = read_number(at + 1, &item->last);
        if (at && *at == ':')
            at = read_number(at + 1, &item->step);
    }
    if (!at || *at)
        return adv_error_set(err, "expected N, N-M, N-M:STEP, all, last, per-node or "
                                  "node:HOSTLIST");
    if (errno == ERANGE)
        return adv_error_set(err, "the number is too large");
    if (item->last < item->first)
        return adv_error_set(err, "the range runs backwards");
    if (item->step == 0)
        return adv_error_set(err, "the step is 0");
    item->last -= (item->last - item->first) % item->step;
    return 0;
}

static enum kind kind_of(const char *text)
{
    static const char *const words[] = {[ALL] = "all", [LAST] = "last", [PER_NODE] = "per-node"};

    for (int kind = ALL; kind <= PER_NODE; kind++) {
        if (strcmp(text, words[kind]) == 0)
            return (enum kind)kind;
    }
    return strncmp(text, NODE_PREFIX, strlen(NODE_PREFIX)) == 0 ? HOSTS : RANGE;
}

static int add_item(struct adv_ranklist *list, const char *text, struct adv_error *err)
{
    struct item item = {.kind = kind_of(text), .text = text};
    struct item *previous = list->count ? &list->items[list->count - 1] : NULL;

    /* A host list has commas of its own, and goes on up to a rank or a keyword. */
    if (item.kind == RANGE && previous && previous->kind == HOSTS &&
        text[strspn(text, "0123456789-:")]) {
        adv_buffer_printf(&previous->joined, "%s,%s", previous->joined.size ? "" : previous->text,
                          text);
        previous->text = previous->joined.bytes;
        return adv_hostlist_check(text, err);
    }
    if ((item.kind == RANGE && parse_range(&item, err) < 0) ||
        (item.kind == HOSTS && adv_hostlist_check(hosts_of(&item), err) < 0))
        return -1;
    list->items = adv_grow(list->items, &list->capacity, list->count + 1, sizeof item);
    list->items[list->count++] = item;
    return 0;
}

/* NULL if there is nothing but spaces. */
static const char *trimmed(const char *text, size_t size)
{
    size_t lead = strspn(text, " \t");

    while (size > lead && isspace((unsigned char)text[size - 1]))
        size--;
    return adv_intern_bytes(text + lead, size - lead);
}

static int add_items(struct adv_ranklist *list, const char *text, struct adv_error *err)
{
    if (strlen(text) > MAX_LIST_BYTES)
        return adv_error_set(err, "the list is longer than %d KiB", MAX_LIST_BYTES >> 10);
    for (const char *at = text;; at++) {
        size_t size = adv_hostlist_item_size(at);
        const char *item = trimmed(at, size);

        if (!item)
            return adv_error_set(err, "'%.200s' has an empty item", text);
        if (add_item(list, item, err) < 0)
            return adv_error_prefix(err, "'%.200s'", item);
        at += size;
        if (!*at)
            return 0;
    }
}

struct adv_ranklist *adv_ranklist_parse(const char *text, struct adv_error *err)
{
    struct adv_ranklist *list = adv_alloc(1, sizeof *list);

    if (add_items(list, text, err) == 0)
        return list;
    adv_ranklist_free(list);
    return NULL;
}

void adv_ranklist_free(struct adv_ranklist *list)
{
    if (!list)
        return;
    for (size_t i = 0; i < list->count; i++)
        adv_buffer_free(&list->items[i].joined);
    free(list->items);
    free(list);
}

int adv_ranklist_check(const struct adv_ranklist *list, int64_t world_size, struct adv_error *err)
{
    for (size_t i = 0; i < list->count; i++) {
        const struct item *item = &list->items[i];

        if (item->kind == LAST && world_size < 0)
            return adv_error_set(err, "'last': the number of ranks is not known");
        if (item->kind == RANGE && world_size >= 0 && item->last >= world_size)
            return adv_error_set(err, "'%.200s' is out of range: the job's last rank is %" PRId64,
                                 item->text, world_size - 1);
    }
    return 0;
}

int adv_ranklist_check_nodes(const struct adv_ranklist *list, const char *nodes,
                             struct adv_error *err)
{
    for (size_t i = 0; i < list->count; i++) {
        const struct item *item = &list->items[i];

        if (item->kind == HOSTS && !adv_hostlist_meets(hosts_of(item), nodes))
            return adv_error_set(err, "'%.200s' is out of range: the job runs on %.200s",
                                 item->text, nodes);
    }
    return 0;
}

static bool item_selects(const struct item *item, const struct adv_rank_place *place)
{
    switch (item->kind) {
    case RANGE:
        return place->rank >= item->first && place->rank <= item->last &&
               (place->rank - item->first) % item->step == 0;
    case LAST:
        return place->rank == place->world_size - 1;
    case PER_NODE:
        return place->first_on_node;
    case HOSTS:
        return place->host && adv_hostlist_has(hosts_of(item), place->host);
    case ALL:
        break;
    }
    return true;
}

bool adv_ranklist_selects(const struct adv_ranklist *list, const struct adv_rank_place *place)
{
    for (size_t i = 0; i < list->count; i++) {
        if (item_selects(&list->items[i], place))
            return true;
    }
    return false;
}

static bool has_kind(const struct adv_ranklist *list, enum kind kind)
{
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].kind == kind)
            return true;
    }
    return false;
}

bool adv_ranklist_has_per_node(const struct adv_ranklist *list)
{
    return has_kind(list, PER_NODE);
}

bool adv_ranklist_has_hosts(const struct adv_ranklist *list)
{
    return has_kind(list, HOSTS);
}

int64_t adv_ranklist_count(const struct adv_ranklist *list, int64_t world_size)
{
    struct adv_rank_place place = {.world_size = world_size};
    int64_t count = 0;

    for (; place.rank < world_size; place.rank++)
        count += adv_ranklist_selects(list, &place);
    return count;
}
