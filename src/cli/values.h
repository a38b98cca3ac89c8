/* The values of options. */
#ifndef ADV_CLI_VALUES_H
#define ADV_CLI_VALUES_H

#include "cli/option_table.h"

/* Checks text and stores it in the option's field, which may then point into it. */
int adv_value_store(const struct adv_option *option, const char *text, struct adv_options *options,
                    struct adv_error *err);

void adv_value_store_flag(const struct adv_option *option, bool on, struct adv_options *options);

#endif
