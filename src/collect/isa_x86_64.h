/* The widest vector instructions that a program may use here. */
#ifndef ADV_COLLECT_ISA_X86_64_H
#define ADV_COLLECT_ISA_X86_64_H

struct adv_cpu_isa {
    const char *name;
    int vector_bits;
};

/* The compiler's check includes whether the kernel saves the wider registers. */
static inline struct adv_cpu_isa adv_cpu_isa(void)
{
    if (__builtin_cpu_supports("avx512f"))
        return (struct adv_cpu_isa){"AVX-512", 512};
    if (__builtin_cpu_supports("avx2"))
        return (struct adv_cpu_isa){"AVX2", 256};
    if (__builtin_cpu_supports("avx"))
        return (struct adv_cpu_isa){"AVX", 256};
    return (struct adv_cpu_isa){__builtin_cpu_supports("sse4.1") ? "SSE4" : "SSE2", 128};
}

#endif
