#include "slurm/hostlist.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"

#define DIGITS "0123456789"

/* Brackets that touch can split a number in many ways, which MAX_BRACKETS bounds. */
enum { MAX_DIGITS = 18, MAX_BRACKETS = 5 };

struct range {
    int64_t first;
    int64_t last;
    int width; /* numbers are padded with zeros to that of the first */
};

size_t adv_hostlist_item_size(const char *text)
{
    bool inside = false;
    size_t size = 0;

    for (; text[size] && (inside || text[size] != ','); size++)
        inside = text[size] == '[' || (inside && text[size] != ']');
    return size;
}

static const char *next_item(const char *item)
{
    item += adv_hostlist_item_size(item);
    return *item ? item + 1 : NULL;
}

static const char *read_number(const char *text, int64_t *number)
{
    size_t digits = strspn(text, DIGITS);

    *number = strtoll(text, NULL, 10);
    return digits > 0 && digits <= MAX_DIGITS ? text + digits : NULL;
}

/* Reads what follows a '[' or a ','. Returns the ',' or ']' after it, or NULL. */
static const char *read_range(const char *before, struct range *range)
{
    const char *end = read_number(before + 1, &range->first);

    range->last = range->first;
    range->width = (int)strspn(before + 1, DIGITS);
    if (end && *end == '-')
        end = read_number(end + 1, &range->last);
    return end && (*end == ',' || *end == ']') && range->first <= range->last ? end : NULL;
}

static int check_item(const char *item, struct adv_error *err)
{
    const char *at = item;
    int brackets = 0;
    struct range range;

    for (; *at && *at != ','; at++) {
        if (isalnum((unsigned char)*at) || strchr("-._", *at))
            continue;
        if (*at != '[')
            return adv_error_set(err, "a host name has only letters, digits, '-', '.' and '_'");
        if (++brackets > MAX_BRACKETS)
            return adv_error_set(err, "a host name has at most %d brackets", MAX_BRACKETS);
        while (at && *at != ']')
            at = read_range(at, &range);
        if (!at)
            return adv_error_set(err, "brackets hold numbers and rising ranges, as in n[1-4,7]");
    }
    return at == item ? adv_error_set(err, "a host name is missing") : 0;
}

int adv_hostlist_check(const char *list, struct adv_error *err)
{
    for (const char *item = list; item; item = next_item(item)) {
        if (check_item(item, err) < 0)
            return -1;
    }
    return 0;
}

static bool bracket_has(const char *at, int64_t number, int digits, bool padded)
{
    struct range range;

    while (at && *at != ']') {
        at = read_range(at, &range);
        if (number >= range.first && number <= range.last &&
            (padded ? digits == range.width : digits >= range.width))
            return true;
    }
    return false;
}

/* NOLINTNEXTLINE(misc-no-recursion): once for each bracket */
static bool matches(const char *item, const char *host)
{
    int64_t number = 0;

    for (; *host && tolower((unsigned char)*item) == tolower((unsigned char)*host); host++)
        if (*item == '[' || *item++ == ',')
            return false;
    if (!*item || *item == ',')
        return !*host || *host == '.';
    if (*item != '[')
        return !*host && *item == '.';
    for (int digits = 1; digits <= MAX_DIGITS && isdigit((unsigned char)host[digits - 1]);
         digits++) {
        number = number * 10 + (host[digits - 1] - '0');
        if (bracket_has(item, number, digits, digits > 1 && *host == '0') &&
            matches(item + strcspn(item, "]") + 1, host + digits))
            return true;
    }
    return false;
}

bool adv_hostlist_has(const char *list, const char *host)
{
    for (const char *item = list; item; item = next_item(item)) {
        if (matches(item, host))
            return true;
    }
    return false;
}

/* Tries host with each ending that the rest of an item stands for. */
/* NOLINTNEXTLINE(misc-no-recursion): once for each bracket */
static bool has_ending(const char *list, struct adv_buffer *host, const char *rest)
{
    const char *at = rest + strcspn(rest, "[,");
    struct range range;
    size_t stem;

    adv_buffer_append(host, rest, (size_t)(at - rest));
    if (*at != '[')
        return adv_hostlist_has(list, host->bytes);
    stem = host->size;
    rest = at + strcspn(at, "]") + 1;
    while (at && *at != ']') {
        at = read_range(at, &range);
        for (int64_t number = range.first; number <= range.last; number++) {
            adv_buffer_truncate(host, stem);
            adv_buffer_printf(host, "%0*" PRId64, range.width, number);
            if (has_ending(list, host, rest))
                return true;
        }
    }
    return false;
}

bool adv_hostlist_meets(const char *list, const char *listed)
{
    bool met = false;

    for (const char *item = listed; item && !met; item = next_item(item)) {
        struct adv_buffer host = {0};

        met = has_ending(list, &host, item);
        adv_buffer_free(&host);
    }
    return met;
}
