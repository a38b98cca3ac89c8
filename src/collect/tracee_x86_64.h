/* The registers of a thread in a ptrace stop. */
#ifndef ADV_COLLECT_TRACEE_X86_64_H
#define ADV_COLLECT_TRACEE_X86_64_H

#include <sys/user.h>

#include "unwind/x86_64.h"

static inline struct adv_registers adv_tracee_registers(const struct user_regs_struct *r)
{
    return (struct adv_registers){{r->rax, r->rdx, r->rcx, r->rbx, r->rsi, r->rdi, r->rbp, r->rsp,
                                   r->r8, r->r9, r->r10, r->r11, r->r12, r->r13, r->r14, r->r15,
                                   r->rip},
                                  (1u << ADV_REGISTER_COUNT) - 1};
}

/* The system call that it is returning from, or a negative number. */
static inline long adv_tracee_call(const struct user_regs_struct *registers)
{
    return (long)registers->orig_rax;
}

static inline long adv_tracee_result(const struct user_regs_struct *registers)
{
    return (long)registers->rax;
}

static inline void adv_tracee_set_result(struct user_regs_struct *registers, long result)
{
    registers->rax = (unsigned long long)result;
}

#endif
