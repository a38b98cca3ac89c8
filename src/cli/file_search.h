/* Puts the options that say where files are found into effect, for the whole process. */
#ifndef ADV_CLI_FILE_SEARCH_H
#define ADV_CLI_FILE_SEARCH_H

#include "cli/options.h"

/* Refuses a directory that is missing, unless lenient, when it is only passed over. */
int adv_file_search_apply(const struct adv_options *options, bool lenient, struct adv_error *err);

#endif
