/* Names as users type and paste them. */
#ifndef ADV_CLI_SPELLING_H
#define ADV_CLI_SPELLING_H

#include <stddef.h>

#define ADV_NAME_SIZE 64

/* Copies the first size bytes of word, with the dashes that word processors put in turned back into
 * hyphens. A longer word than any known name is cut. */
void adv_spelling_plain(const char *word, size_t size, char plain[ADV_NAME_SIZE]);

/* The search for the known name that is nearest to a mistyped one. Start with {.typed = ...}. */
struct adv_nearest {
    const char *typed;
    const char *name; /* NULL until one was offered; of equally near ones, the first */
    size_t distance;
};

void adv_nearest_offer(struct adv_nearest *nearest, const char *name);

#endif
