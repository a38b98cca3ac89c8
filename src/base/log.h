/* Messages for the user: one line each on standard error, in one write, so that the lines of many
 * ranks do not mix. Control characters are shown as escapes. */
#ifndef ADV_BASE_LOG_H
#define ADV_BASE_LOG_H

#include <stdbool.h>

#include "base/error.h"

enum adv_log_level { ADV_LOG_QUIET, ADV_LOG_NORMAL, ADV_LOG_VERBOSE };

void adv_log_set_level(enum adv_log_level level);
bool adv_log_shows(enum adv_log_level level);

/* Errors and warnings: always shown. */
void adv_log_error(const char *format, ...) ADV_PRINTF(1);
/* Hidden by --quiet. */
void adv_log_note(const char *format, ...) ADV_PRINTF(1);
/* Shown by --verbose. */
void adv_log_detail(const char *format, ...) ADV_PRINTF(1);

#endif
