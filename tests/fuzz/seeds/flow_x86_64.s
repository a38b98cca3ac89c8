# Nested loops around a switch, a call that never returns, and the switch's table.
outer:
    xor %eax, %eax
inner:
    cmp $2, %eax
    ja done
    lea table(%rip), %rdx
    movslq (%rdx,%rax,4), %rcx
    add %rdx, %rcx
    jmp *%rcx
first:
    addpd %xmm0, %xmm1
    inc %eax
    jmp inner
second:
    dec %edi
    jnz outer
    call stop
done:
    ret
stop:
    ud2
table:
    .long first - table, second - table, done - table
