/* The layout of a function's stack frame, derived from its machine code by following what each
 * path does to the stack pointer and to copies of it. For code whose unwind data is missing, wrong,
 * or needs a register that is not known. Jump tables are not followed. */
#ifndef ADV_BINARY_LAYOUT_X86_64_H
#define ADV_BINARY_LAYOUT_X86_64_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "binary/cfi.h"

struct adv_frame_layout {
    /* Based on the stack pointer if possible. The CFA is undefined if no register leads to it. */
    struct adv_frame_rule rule;
    /* The return address is at least this far above the stack pointer. */
    int32_t least_bytes;
};

/* The layouts throughout one function. */
struct adv_layouts;

/* code is the whole function, which is entered by a call to its first byte. */
struct adv_layouts *adv_layouts_new(const uint8_t *code, size_t size);
void adv_layouts_free(struct adv_layouts *layouts);

/* The layout before the instruction around offset, or NULL if no path was found to it. */
const struct adv_frame_layout *adv_layouts_at(const struct adv_layouts *layouts, size_t offset);

/* The memory that they take. */
size_t adv_layouts_bytes(const struct adv_layouts *layouts);

#endif
