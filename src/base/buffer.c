#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static char *extend(struct adv_buffer *buffer, size_t size)
{
    buffer->bytes = adv_grow(buffer->bytes, &buffer->capacity, buffer->size + size + 1, 1);
    buffer->size += size;
    buffer->bytes[buffer->size] = '\0';
    return buffer->bytes + buffer->size - size;
}

void adv_buffer_append(struct adv_buffer *buffer, const void *bytes, size_t size)
{
    char *end = extend(buffer, size);

    if (size)
        memcpy(end, bytes, size);
}

void adv_buffer_vprintf(struct adv_buffer *buffer, const char *format, va_list args)
{
    va_list again;
    int size;

    va_copy(again, args);
    size = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (size >= 0)
        vsnprintf(extend(buffer, (size_t)size), (size_t)size + 1, format, args);
}

void adv_buffer_printf(struct adv_buffer *buffer, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    adv_buffer_vprintf(buffer, format, args);
    va_end(args);
}

void adv_buffer_truncate(struct adv_buffer *buffer, size_t size)
{
    if (size < buffer->size) {
        buffer->size = size;
        buffer->bytes[size] = '\0';
    }
}

void adv_buffer_free(struct adv_buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (struct adv_buffer){0};
}
