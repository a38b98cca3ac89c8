/* The layer's machine code: the exported stubs, and the time stamp counter. */
#ifndef ADV_MPI_X86_64_H
#define ADV_MPI_X86_64_H

#include <stdint.h>

/* Exports name as a jump through adv_links[number].entry. A stub knows no types, so it is safe
 * under any MPI. It leaves number in r11, which carries no argument, for adv_stub_unbound. */
#define ADV_STUB(name, number) \
    __asm__(".pushsection .text.stubs, \"ax\", @progbits\n" \
            ".globl " #name "\n" \
            ".type " #name ", @function\n" \
            ".p2align 4\n" #name ":\n" \
            ".cfi_startproc\n" \
            "endbr64\n" \
            "mov $" #number ", %r11d\n" \
            "jmp *adv_links + 16 * " #number "(%rip)\n" \
            ".cfi_endproc\n" \
            ".size " #name ", . - " #name "\n" \
            ".popsection")

/* Where a stub first leads: asks adv_bind, and goes where that says with the arguments intact. */
void adv_stub_unbound(void);

static inline uint64_t adv_time_stamp(void)
{
    return __builtin_ia32_rdtsc();
}

#endif
