/* Bytes that grow. A zeroed struct is an empty buffer; after any append, bytes ends in a NUL that
 * size does not count. */
#ifndef ADV_BASE_BUFFER_H
#define ADV_BASE_BUFFER_H

#include <stdarg.h>
#include <stddef.h>

#include "base/error.h"

struct adv_buffer {
    char *bytes;
    size_t size;
    size_t capacity;
};

void adv_buffer_append(struct adv_buffer *buffer, const void *bytes, size_t size);
void adv_buffer_printf(struct adv_buffer *buffer, const char *format, ...) ADV_PRINTF(2);
void adv_buffer_vprintf(struct adv_buffer *buffer, const char *format, va_list args)
    __attribute__((format(printf, 2, 0)));

/* Keeps the first size bytes. */
void adv_buffer_truncate(struct adv_buffer *buffer, size_t size);

/* Leaves an empty buffer. */
void adv_buffer_free(struct adv_buffer *buffer);

#endif
