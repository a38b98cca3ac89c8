/* What a module calls through its PLT and its GOT. */
#ifndef ADV_BINARY_IMPORTS_H
#define ADV_BINARY_IMPORTS_H

#include "binary/elf.h"

struct adv_imports;

struct adv_import {
    const char *symbol; /* owned by elf; NULL if unknown */
    uint64_t address;   /* of the module's own definition, or 0 */
};

struct adv_imports *adv_imports_new(struct adv_elf *elf);
void adv_imports_free(struct adv_imports *imports);

/* What the dynamic linker stores at that address of the GOT. */
struct adv_import adv_imports_slot(struct adv_imports *imports, uint64_t slot);

/* The PLT entry around address, and what it leads to. False outside the PLT. */
bool adv_imports_stub_at(struct adv_imports *imports, uint64_t address, struct adv_function *stub,
                         struct adv_import *import);

/* Whether the module needs a library whose name starts with prefix. */
bool adv_imports_need_library(const struct adv_imports *imports, const char *prefix);

#endif
