/* Where the indirect jumps that compilers write for a switch find their targets. */
#ifndef ADV_BINARY_JUMP_TABLE_H
#define ADV_BINARY_JUMP_TABLE_H

#include "binary/elf.h"
#include "binary/instruction.h"

enum adv_jump_kind {
    ADV_JUMP_UNKNOWN,
    ADV_JUMP_TAIL_CALL,
    ADV_JUMP_ABSOLUTE_TABLE,
    ADV_JUMP_RELATIVE_TABLE,
};

struct adv_jump_table {
    enum adv_jump_kind kind;
    uint64_t address;
};

/* For the indirect jump at that index. */
struct adv_jump_table adv_jump_table_find(const struct adv_elf *elf,
                                          const struct adv_instructions *code, size_t jump);

/* The address that an entry leads to, or 0. The table's length is not known: the caller stops at
 * the first entry that leaves the function, or where another table begins. */
uint64_t adv_jump_table_target(const struct adv_elf *elf, const struct adv_jump_table *table,
                               size_t entry);

uint64_t adv_jump_table_entry_address(const struct adv_jump_table *table, size_t entry);

#endif
