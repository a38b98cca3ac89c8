#include "mpi/x86_64.h"

#include "mpi/bind.h"

#include <stddef.h>

_Static_assert(sizeof(struct adv_link) == 16 && offsetof(struct adv_link, entry) == 0,
               "ADV_STUB indexes adv_links");

/* No MPI call takes floating-point or variable arguments, but another library's function with the
 * name of a Fortran one may. */
__asm__(".pushsection .text\n"
        ".globl adv_stub_unbound\n"
        ".hidden adv_stub_unbound\n"
        ".type adv_stub_unbound, @function\n"
        "adv_stub_unbound:\n"
        ".cfi_startproc\n"
        "endbr64\n"
        "sub $184, %rsp\n"
        ".cfi_adjust_cfa_offset 184\n"
        "mov %rdi, 0(%rsp)\n"
        "mov %rsi, 8(%rsp)\n"
        "mov %rdx, 16(%rsp)\n"
        "mov %rcx, 24(%rsp)\n"
        "mov %r8, 32(%rsp)\n"
        "mov %r9, 40(%rsp)\n"
        "mov %rax, 48(%rsp)\n"
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n"
        "movups %xmm\\n, 56 + 16 * \\n(%rsp)\n"
        ".endr\n"
        "mov %r11d, %edi\n"
        "mov 184(%rsp), %rsi\n"
        "call adv_bind\n"
        "mov 0(%rsp), %rdi\n"
        "mov 8(%rsp), %rsi\n"
        "mov 16(%rsp), %rdx\n"
        "mov 24(%rsp), %rcx\n"
        "mov 32(%rsp), %r8\n"
        "mov 40(%rsp), %r9\n"
        "mov %rax, %r11\n"
        "mov 48(%rsp), %rax\n"
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n"
        "movups 56 + 16 * \\n(%rsp), %xmm\\n\n"
        ".endr\n"
        "add $184, %rsp\n"
        ".cfi_adjust_cfa_offset -184\n"
        "jmp *%r11\n"
        ".cfi_endproc\n"
        ".size adv_stub_unbound, . - adv_stub_unbound\n"
        ".popsection");
