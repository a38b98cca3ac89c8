/* Where files may have moved to: the directories of --search-dir, for the whole process. */
#ifndef ADV_BINARY_SEARCH_H
#define ADV_BINARY_SEARCH_H

#include <stdbool.h>

#include "base/search_dir.h"

void adv_search_add(const struct adv_search_dir *directory);

/* Whether any directory is for one of kinds. */
bool adv_search_covers(unsigned kinds);

typedef bool adv_search_test(const char *path, void *context);

/* A regular file that has the name of recorded and passes test, which may be NULL. Directories with
 * priority come first, then the path that shares the longest ending with recorded, then the earlier
 * directory. Interned, or NULL. */
const char *adv_search_find(enum adv_search_kind kind, const char *recorded, adv_search_test *test,
                            void *context);

#endif
