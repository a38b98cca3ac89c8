/* Calls that do not come back. The code after one belongs to another path, and taking it for the
 * call's continuation would make up loops. */
#ifndef ADV_BINARY_NORETURN_H
#define ADV_BINARY_NORETURN_H

#include "base/map.h"
#include "binary/imports.h"
#include "binary/instruction.h"

/* Set elf and imports, zero the rest, and free verdicts after use. */
struct adv_callees {
    struct adv_elf *elf;
    struct adv_imports *imports;
    struct adv_map verdicts;
};

/* Known by the callee's name, or because its code has no way out. False when in doubt. */
bool adv_call_never_returns(struct adv_callees *callees, const struct adv_instruction *call);

#endif
