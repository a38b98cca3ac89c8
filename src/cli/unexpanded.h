/* Paths that were written for a shell and did not pass through one. */
#ifndef ADV_CLI_UNEXPANDED_H
#define ADV_CLI_UNEXPANDED_H

#include "base/error.h"

/* Fails, naming the cause, if path has $VAR, ${VAR} or a leading ~ and no file is really called
 * that. A relative path starts at directory, or with NULL at the current one. */
int adv_unexpanded_refuse(const char *path, const char *directory, struct adv_error *err);

#endif
