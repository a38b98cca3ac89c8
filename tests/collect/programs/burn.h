/* Work that is measured in CPU time, so that it is the same on a fast, a slow and a busy core. */
#ifndef BURN_H
#define BURN_H

#include <time.h>

#define OUT_OF_LINE __attribute__((noinline, noclone))
/* After a call, keeps it from becoming a jump. */
#define KEEP_FRAME() __asm__ volatile("")

static inline double thread_cpu_s(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Always inlined: the time is part of the caller's total. */
static inline __attribute__((always_inline)) void burn(double seconds)
{
    double end = thread_cpu_s() + seconds;

    while (thread_cpu_s() < end) {
        for (int i = 0; i < 200000; i++)
            __asm__ volatile("");
    }
}

#endif
