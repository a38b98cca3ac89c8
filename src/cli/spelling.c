#include "cli/spelling.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"

/* The bytes of the typographic dash that text starts with, or 0. */
static size_t dash_size(const char *text)
{
    /* En dash, em dash, hyphen, non-breaking hyphen and minus sign, in UTF-8. */
    static const char *const dashes[] = {"\xe2\x80\x93", "\xe2\x80\x94", "\xe2\x80\x90",
                                         "\xe2\x80\x91", "\xe2\x88\x92"};

    for (size_t i = 0; i < ADV_LENGTH(dashes); i++) {
        if (strncmp(text, dashes[i], strlen(dashes[i])) == 0)
            return strlen(dashes[i]);
    }
    return 0;
}

void adv_spelling_plain(const char *word, size_t size, char plain[ADV_NAME_SIZE])
{
    size_t length = 0;

    for (size_t at = 0; at < size && length < ADV_NAME_SIZE - 1; length++) {
        size_t dash = dash_size(word + at);

        plain[length] = *(dash ? "-" : word + at);
        at += dash ? dash : 1;
    }
    plain[length] = '\0';
}

static bool same(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* The insertions, deletions, replacements and swaps of neighbours that turn a into b. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, ADV_NAME_SIZE - 1);
    size_t columns = strnlen(b, ADV_NAME_SIZE - 1);
    size_t cost[ADV_NAME_SIZE][ADV_NAME_SIZE] = {0};

    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;

            if (i > 0 && j > 0) {
                best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = MIN(best, cost[i - 1][j - 1] + !same(a[i - 1], b[j - 1]));
            }
            if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

void adv_nearest_offer(struct adv_nearest *nearest, const char *name)
{
    size_t distance = edit_distance(nearest->typed, name);

    /* A part of a name ("output") is many edits away from it, yet counts as one slip. */
    if (strlen(nearest->typed) >= 3 && strcasestr(name, nearest->typed))
        distance = MIN(distance, 1);
    if (!nearest->name || distance < nearest->distance) {
        nearest->name = name;
        nearest->distance = distance;
    }
}
