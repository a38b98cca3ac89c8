#include "base/intern.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/memory.h"

static struct adv_map by_hash;
static char **texts;
static size_t count;
static size_t capacity;

const char *adv_intern_bytes(const char *text, size_t size)
{
    uint64_t hash;
    int64_t found;

    size = text ? strnlen(text, size) : 0;
    if (size == 0)
        return NULL;
    /* Texts whose hashes collide take the following keys. */
    for (hash = adv_hash_bytes(0, text, size); (found = adv_map_get(&by_hash, hash)) >= 0; hash++) {
        if (strncmp(texts[found], text, size) == 0 && texts[found][size] == '\0')
            return texts[found];
    }
    texts = adv_grow(texts, &capacity, count + 1, sizeof *texts);
    texts[count] = memcpy(adv_alloc(size + 1, 1), text, size);
    adv_map_put(&by_hash, hash, (int64_t)count);
    return texts[count++];
}

const char *adv_intern(const char *text)
{
    return text ? adv_intern_bytes(text, strlen(text)) : NULL;
}

const char *adv_intern_format(const char *format, ...)
{
    struct adv_buffer buffer = {0};
    const char *text;
    va_list args;

    va_start(args, format);
    adv_buffer_vprintf(&buffer, format, args);
    va_end(args);
    text = adv_intern(buffer.bytes);
    adv_buffer_free(&buffer);
    return text;
}
