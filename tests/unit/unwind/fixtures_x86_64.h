/* Functions with unusual frames, in assembly so that no compiler option changes them. Each calls
 * next(rest) with the following one of a list; the list ends with a leaf. */
#ifndef ADV_TESTS_UNWIND_FIXTURES_X86_64_H
#define ADV_TESTS_UNWIND_FIXTURES_X86_64_H

#include <stdint.h>

struct call {
    void (*function)(const struct call *rest);
};

/* With right CFI. */
void plain(const struct call *rest);
void framed(const struct call *rest);    /* based on rbp, as at -O0 */
void variable(const struct call *rest);  /* based on rbp, with alloca */
void realigned(const struct call *rest); /* as GCC does with a DRAP register */
void huge(const struct call *rest);      /* 3 MiB */
void library(const struct call *rest);   /* calls clock_getres by the PLT, and not next */

/* Without. */
void bare(const struct call *rest);
void failing(const struct call *rest); /* has a call that never returns */
void wrong(const struct call *rest);   /* its CFI ignores its pushes */
void endless(const struct call *rest); /* its CFA is an expression that loops */
void kernel(const struct call *rest);  /* as OpenBLAS's: keeps the old stack pointer in rbx */
void opaque(const struct call *rest);  /* moves the stack pointer by a computed amount */

/* Each calls the function that it is named for directly. */
void to_opaque(const struct call *rest);
void to_variable(const struct call *rest);
void to_tail(const struct call *rest); /* which jumps to opaque */

/* Runs a chain of calls that leaves its return addresses on the stack, and then next. */
void littering(const struct call *rest);
void littering_directly(const struct call *rest); /* by way of to_opaque */

/* Runs next with a SIGTRAP after every instruction. */
void stepping(const struct call *rest);

/* Leaves: one raises SIGTRAP, one returns. */
void trap(const struct call *rest);
void nothing(const struct call *rest);

/* A function that can be copied elsewhere. */
extern const uint8_t movable[], movable_end[];

#endif
