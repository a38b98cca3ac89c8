/* A hot loop with an inlined function and a call in it. </script><b id="planted">&amp;</b> */
#include <math.h>
#include <time.h>

static inline double damp(double x, double y)
{
    return (x + 1) / (y + 2) / (x + 3) / (y + 4) / (x + 5);
}

static __attribute__((noinline)) double relax(double x, long count)
{
    for (long i = 0; i < count; i++) {
        /* </script><b id="planted">&amp;</b> */
        x = damp(x, x * x);
        x = 1 / (x + 2) / (x + 3) / (x + 7) / (x + 11);
        if (i % 64 == 0)
            x = cbrt(x);
    }
    return x;
}

int main(int argc, char **argv)
{
    double x = argc;

    (void)argv;
    while (clock() < CLOCKS_PER_SEC / 2)
        x = relax(x, 100000L * argc);
    return x < 0;
}
