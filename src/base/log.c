#include "base/log.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"

static enum adv_log_level current = ADV_LOG_NORMAL;

void adv_log_set_level(enum adv_log_level level)
{
    current = level;
}

bool adv_log_shows(enum adv_log_level level)
{
    return current >= level;
}

static void emit(enum adv_log_level level, const char *format, va_list args)
{
    char text[2048];
    char line[2048] = "advmpi: ";
    size_t used = sizeof "advmpi: " - 1;
    int saved = errno;

    if (!adv_log_shows(level))
        return;
    vsnprintf(text, sizeof text, format, args);
    for (const char *at = text; *at && used + sizeof "\\x00\n" < sizeof line; at++) {
        unsigned char c = (unsigned char)*at;
        if (c < 0x20 || c == 0x7f)
            used += (size_t)snprintf(line + used, sizeof line - used, "\\x%02x", c);
        else
            line[used++] = *at;
    }
    line[used++] = '\n';
    adv_file_write_all(STDERR_FILENO, line, used);
    errno = saved;
}

void adv_log_error(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    emit(ADV_LOG_QUIET, format, args);
    va_end(args);
}

void adv_log_note(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    emit(ADV_LOG_NORMAL, format, args);
    va_end(args);
}

void adv_log_detail(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    emit(ADV_LOG_VERBOSE, format, args);
    va_end(args);
}
