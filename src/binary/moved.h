/* Finds the binary that ran, also after it has moved. */
#ifndef ADV_BINARY_MOVED_H
#define ADV_BINARY_MOVED_H

#include "binary/elf.h"

/* The file with that build ID: at *path, else one of the same name in the search directories, whose
 * path then replaces *path. If there is none, err says what is wrong at *path. */
struct adv_elf *adv_moved_open(const char **path, const char *build_id, struct adv_error *err);

#endif
