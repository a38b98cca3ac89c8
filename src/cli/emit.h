/* --emit-multi-prog. */
#ifndef ADV_CLI_EMIT_H
#define ADV_CLI_EMIT_H

#include "cli/options.h"

/* Prints the whole file or nothing, and returns the exit status. The file calls advmpi self. */
int adv_emit_multi_prog(const struct adv_options *options, const char *self);

#endif
