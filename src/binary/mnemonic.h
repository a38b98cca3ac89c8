/* Machine instructions as text. */
#ifndef ADV_BINARY_MNEMONIC_H
#define ADV_BINARY_MNEMONIC_H

#include <stddef.h>
#include <stdint.h>

/* The instruction that bytes start with, in the processor maker's syntax, with relative operands
 * as addresses. Interned. "(bad)" for what does not decode. */
const char *adv_mnemonic_of(const uint8_t *bytes, size_t size, uint64_t address);

#endif
