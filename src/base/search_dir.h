/* One value of --search-dir: [all|bin|sym|src[:r|:p|:rp]=]PATH. */
#ifndef ADV_BASE_SEARCH_DIR_H
#define ADV_BASE_SEARCH_DIR_H

#include <stdbool.h>

#include "base/error.h"

enum adv_search_kind { ADV_SEARCH_BINARIES = 1, ADV_SEARCH_SYMBOLS = 2, ADV_SEARCH_SOURCES = 4 };

struct adv_search_dir {
    const char *path; /* points into the text */
    unsigned kinds;
    bool recursive;
    bool priority;
};

/* Touches no file. */
int adv_search_dir_parse(const char *text, struct adv_search_dir *directory, struct adv_error *err);

/* Fails unless the path is a directory. */
int adv_search_dir_check(const struct adv_search_dir *directory, struct adv_error *err);

#endif
