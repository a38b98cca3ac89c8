/* Bytes that should be UTF-8, but come from users. */
#ifndef ADV_REPORT_UNICODE_H
#define ADV_REPORT_UNICODE_H

#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"

/* The length of the valid character at text, or 0. */
size_t adv_unicode_decode(const char *text, uint32_t *code);

/* The terminal columns that a character takes, or -1 if it is not safe to print. */
int adv_unicode_width(uint32_t code);

/* Appends text, with U+FFFD for each byte that is not part of a valid character. */
void adv_unicode_repair(struct adv_buffer *out, const char *text);

#endif
