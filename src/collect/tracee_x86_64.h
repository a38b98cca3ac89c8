/* The registers of a thread in a ptrace stop. */
#ifndef ADV_COLLECT_TRACEE_X86_64_H
#define ADV_COLLECT_TRACEE_X86_64_H

#include <sys/user.h>

#include "collect/remainder.h"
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

static inline struct adv_syscall adv_tracee_syscall(const struct user_regs_struct *r)
{
    return (struct adv_syscall){(long)r->orig_rax, {r->rdi, r->rsi, r->rdx, r->r10, r->r8, r->r9}};
}

/* Steps back onto the instruction of the call that it is returning from, to make this one. */
static inline void adv_tracee_set_syscall(struct user_regs_struct *r,
                                          const struct adv_syscall *call)
{
    r->rip -= 2;
    r->orig_rax = ~0ull;
    r->rax = (unsigned long long)call->number;
    r->rdi = call->arguments[0];
    r->rsi = call->arguments[1];
    r->rdx = call->arguments[2];
    r->r10 = call->arguments[3];
    r->r8 = call->arguments[4];
    r->r9 = call->arguments[5];
}

#endif
