#include "binary/padding_x86_64.h"

#include <string.h>

#define RET 0xc3

bool adv_x86_64_ends_in_return(const uint8_t *bytes, size_t size)
{
    /* What int3 and the no-ops of every length are made of. */
    static const uint8_t padding[] = {0xcc, 0x90, 0x66, 0x2e, 0x0f, 0x1f,
                                      0x00, 0x40, 0x44, 0x80, 0x84};

    while (size > 0 && memchr(padding, bytes[size - 1], sizeof padding))
        size--;
    return size > 0 && bytes[size - 1] == RET;
}
