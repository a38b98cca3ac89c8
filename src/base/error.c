#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void compose(struct adv_error *err, const char *cause, const char *format, va_list args)
{
    struct adv_error context;
    struct adv_error whole;
    int saved = errno;

    if (!err)
        return;
    vsnprintf(context.text, sizeof context.text, format, args);
    /* The cause matters most, so an overlong context is what gets cut. */
    if (cause) {
        int room = (int)sizeof whole.text - 3 - (int)strnlen(cause, sizeof whole.text - 3);
        if (snprintf(whole.text, sizeof whole.text, "%.*s: %s", room, context.text, cause) >= 0)
            context = whole;
    }
    *err = context;
    errno = saved;
}

int adv_error_set(struct adv_error *err, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    compose(err, NULL, format, args);
    va_end(args);
    return -1;
}

int adv_error_errno(struct adv_error *err, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    compose(err, strerror(errno), format, args);
    va_end(args);
    return -1;
}

int adv_error_prefix(struct adv_error *err, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    compose(err, err ? err->text : NULL, format, args);
    va_end(args);
    return -1;
}
