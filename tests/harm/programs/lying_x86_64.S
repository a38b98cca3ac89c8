/* A main whose time goes to three loops: with no unwind data, with data that points far off the
 * stack, and with data that makes the function its own caller. */
        .macro  spin name, lie:vararg
        .type   \name, @function
\name:
        .ifnb   \lie
        .cfi_startproc
        \lie
        .endif
        mov     $150000000, %ecx
1:      dec     %rcx
        jnz     1b
        ret
        .ifnb   \lie
        .cfi_endproc
        .endif
        .size   \name, . - \name
        .endm

        .text
        spin    no_data
        spin    wild_data, .cfi_def_cfa %rcx, 1000000
        spin    circular_data, .cfi_same_value %rip

        .globl  main
        .type   main, @function
main:
        .cfi_startproc
        call    no_data
        call    wild_data
        call    circular_data
        xor     %eax, %eax
        ret
        .cfi_endproc
        .size   main, . - main
        .section .note.GNU-stack, "", @progbits
