/* One copy of each text, kept until the process ends: equal texts are equal pointers, and rows that
 * hold them can be copied, hashed and compared as plain memory. Not thread-safe. */
#ifndef ADV_BASE_INTERN_H
#define ADV_BASE_INTERN_H

#include <stddef.h>

#include "base/error.h"

/* NULL for NULL and for the empty text: tables do not tell the two apart. */
const char *adv_intern(const char *text);

/* The first size bytes, or those before a NUL among them. */
const char *adv_intern_bytes(const char *text, size_t size);

const char *adv_intern_format(const char *format, ...) ADV_PRINTF(1);

#endif
