/* void bare_kernel(long iterations): like a BLAS kernel, it has no unwind data, moves the stack
 * pointer far, and uses the frame pointer for something else. */
        .text
        .globl  bare_kernel
        .type   bare_kernel, @function
bare_kernel:
        push    %rbx
        push    %rbp
        mov     %rsp, %rbx
        sub     $32768, %rsp
        and     $-4096, %rsp
        movq    $0, (%rsp)
        mov     %rdi, %rbp
1:      dec     %rbp
        jnz     1b
        mov     %rbx, %rsp
        pop     %rbp
        pop     %rbx
        ret
        .size   bare_kernel, . - bare_kernel
        .section .note.GNU-stack, "", @progbits
