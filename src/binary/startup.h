/* Names that a stripped executable has lost, but that its start-up code gives away. */
#ifndef ADV_BINARY_STARTUP_H
#define ADV_BINARY_STARTUP_H

#include "binary/elf.h"

/* "_start" or "main" if that function begins at address, else NULL. Knows glibc's start-up code. */
const char *adv_startup_symbol(const struct adv_elf *elf, uint64_t address);

#endif
