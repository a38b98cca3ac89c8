/* The x86-64 registers that unwinding follows. */
#ifndef ADV_UNWIND_X86_64_H
#define ADV_UNWIND_X86_64_H

#include <stdint.h>

/* In DWARF's numbering. */
enum adv_register {
    ADV_RAX,
    ADV_RDX,
    ADV_RCX,
    ADV_RBX,
    ADV_RSI,
    ADV_RDI,
    ADV_RBP,
    ADV_SP,
    ADV_R8,
    ADV_R9,
    ADV_R10,
    ADV_R11,
    ADV_R12,
    ADV_R13,
    ADV_R14,
    ADV_R15,
    ADV_PC,
    ADV_REGISTER_COUNT
};

struct adv_registers {
    uint64_t values[ADV_REGISTER_COUNT];
    uint32_t known; /* one bit per register */
};

/* The registers that a function keeps for its caller. */
#define ADV_PRESERVED_REGISTERS \
    (1U << ADV_RBX | 1U << ADV_RBP | 1U << ADV_R12 | 1U << ADV_R13 | 1U << ADV_R14 | 1U << ADV_R15)

/* The size of a stack slot. A call leaves its return address in the slot below the caller's. */
#define ADV_WORD_BYTES 8

#endif
