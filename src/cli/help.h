/* The text of --help. */
#ifndef ADV_CLI_HELP_H
#define ADV_CLI_HELP_H

#include <stdio.h>

/* Describes one action ("collect") and its options, or with NULL all of them. */
void adv_help_print(FILE *out, const char *action_or_null);

#endif
