#include "mpi/x86_64.h"

#include "mpi/bind.h"

#include <stddef.h>

_Static_assert(sizeof(struct adv_link) == 16 && offsetof(struct adv_link, entry) == 0,
               "ADV_STUB indexes adv_links");

/* No wrapped call takes floating-point or variable arguments, so six registers hold all that is
 * not on the stack. */
__asm__(".pushsection .text\n"
        ".globl adv_stub_unbound\n"
        ".hidden adv_stub_unbound\n"
        ".type adv_stub_unbound, @function\n"
        "adv_stub_unbound:\n"
        ".cfi_startproc\n"
        "endbr64\n"
        "sub $56, %rsp\n"
        ".cfi_adjust_cfa_offset 56\n"
        "mov %rdi, 0(%rsp)\n"
        "mov %rsi, 8(%rsp)\n"
        "mov %rdx, 16(%rsp)\n"
        "mov %rcx, 24(%rsp)\n"
        "mov %r8, 32(%rsp)\n"
        "mov %r9, 40(%rsp)\n"
        "mov %r11d, %edi\n"
        "mov 56(%rsp), %rsi\n"
        "call adv_bind\n"
        "mov 0(%rsp), %rdi\n"
        "mov 8(%rsp), %rsi\n"
        "mov 16(%rsp), %rdx\n"
        "mov 24(%rsp), %rcx\n"
        "mov 32(%rsp), %r8\n"
        "mov 40(%rsp), %r9\n"
        "add $56, %rsp\n"
        ".cfi_adjust_cfa_offset -56\n"
        "jmp *%rax\n"
        ".cfi_endproc\n"
        ".size adv_stub_unbound, . - adv_stub_unbound\n"
        ".popsection");
