#include "tests/unit/unwind/fixtures_x86_64.h"

/* clang-format off */
#define BARE(name, body) \
    __asm__(".pushsection .text; .globl " #name "; .hidden " #name "; .type " #name ", @function;" \
            #name ":" body "; .size " #name ", . - " #name "; .popsection")
#define DESCRIBED(name, body) BARE(name, ".cfi_startproc;" body "; .cfi_endproc")

#define NEXT "mov (%rdi), %rax; add $8, %rdi; call *%rax;"
#define GROW(bytes) "sub $" #bytes ", %rsp; .cfi_adjust_cfa_offset " #bytes ";"
#define SHRINK(bytes) "add $" #bytes ", %rsp; .cfi_adjust_cfa_offset -" #bytes ";"
#define ENTER \
    "push %rbp; .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16;" \
    "mov %rsp, %rbp; .cfi_def_cfa_register %rbp;"
#define LEAVE "leave; .cfi_def_cfa %rsp, 8; ret"

DESCRIBED(plain, GROW(24) NEXT SHRINK(24) "ret");
DESCRIBED(framed, ENTER "sub $512, %rsp;" NEXT LEAVE);
DESCRIBED(variable, ENTER "mov $4096, %eax; sub %rax, %rsp;" NEXT LEAVE);
DESCRIBED(huge, GROW(0x300008) NEXT SHRINK(0x300008) "ret");
DESCRIBED(library,
          GROW(24) "mov $1, %edi; mov %rsp, %rsi; call clock_getres@PLT;" SHRINK(24) "ret");
DESCRIBED(realigned,
          "lea 8(%rsp), %r10; .cfi_def_cfa %r10, 0; and $-64, %rsp; push -8(%r10); push %rbp;"
          "mov %rsp, %rbp; .cfi_escape 0x10, 6, 2, 0x76, 0;"  /* rbp is saved at rbp */
          "push %r10; .cfi_escape 0x0f, 3, 0x76, 0x78, 0x06;" /* the CFA is at rbp - 8 */
          "sub $104, %rsp;" NEXT "mov -8(%rbp), %r10; .cfi_def_cfa %r10, 0;"
          "leave; .cfi_restore %rbp; lea -8(%r10), %rsp; .cfi_def_cfa %rsp, 8; ret");

BARE(bare, "push %rbp; push %rbx; sub $40, %rsp; xor %ebp, %ebp;" NEXT
           "add $40, %rsp; pop %rbx; pop %rbp; ret");
BARE(failing, "sub $520, %rsp; test %rdi, %rdi; jnz 1f; push $0; push $0; call abort@PLT; nop; 1:" NEXT
              "add $520, %rsp; ret");
DESCRIBED(wrong, "push $1; push $2; push $3;" NEXT "add $24, %rsp; ret");
DESCRIBED(endless, ".cfi_escape 0x0f, 3, 0x2f, 0xfd, 0xff; push $0;" NEXT "pop %rax; ret");
BARE(kernel, "sub $96, %rsp; mov %rbx, (%rsp); mov %rbp, 8(%rsp); mov %rsp, %rbx;"
             "sub $0x8080, %rsp; and $-4096, %rsp; xor %ebp, %ebp;" NEXT
             "mov %rbx, %rsp; mov (%rsp), %rbx; mov 8(%rsp), %rbp; add $96, %rsp; ret");
BARE(opaque, "mov $0x8008, %eax; sub %rax, %rsp;" NEXT "mov $0x8008, %eax; add %rax, %rsp; ret");

DESCRIBED(to_opaque, GROW(8) "call opaque;" SHRINK(8) "ret");
DESCRIBED(to_variable, GROW(8) "call variable;" SHRINK(8) "ret");
DESCRIBED(tail, "xor %eax, %eax; jmp opaque");
DESCRIBED(to_tail, GROW(8) "call tail;" SHRINK(8) "ret");

/* What is left looks like live frames: a computed call, and direct ones to opaque and variable. */
DESCRIBED(litter,
          GROW(1000) "lea 1f(%rip), %rdi; call to_opaque; lea 1f(%rip), %rdi; call to_variable;"
          SHRINK(1000) GROW(504) "lea 1f(%rip), %rdi; call plain;" SHRINK(504) "ret;"
          ".pushsection .data; .balign 8; 1: .quad nothing; .popsection");
DESCRIBED(littering,
          GROW(8) "mov %rdi, (%rsp); call litter; mov (%rsp), %rdi;" NEXT SHRINK(8) "ret");
DESCRIBED(littering_directly,
          GROW(8) "mov %rdi, (%rsp); call litter; mov (%rsp), %rdi; call to_opaque;"
          SHRINK(8) "ret");

#define CHANGE_FLAGS(how) \
    "pushf; .cfi_adjust_cfa_offset 8;" how ", (%rsp); popf; .cfi_adjust_cfa_offset -8;"
DESCRIBED(stepping,
          GROW(8) CHANGE_FLAGS("orq $0x100") NEXT CHANGE_FLAGS("andq $~0x100") SHRINK(8) "ret");

DESCRIBED(trap, "int3; ret");
DESCRIBED(nothing, "ret");

BARE(movable, "push %rbp; mov %rsp, %rbp; sub $64, %rsp;" NEXT "leave; ret;"
              ".globl movable_end; .hidden movable_end; movable_end:");
/* clang-format on */
