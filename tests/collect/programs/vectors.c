/* Two loops that compile alike: one runs its vector body, the other only ever its remainder. */
#include <time.h>

#define LENGTH 1024

static float to[LENGTH], from[LENGTH];

static __attribute__((noipa)) void long_rows(int n)
{
    for (int i = 0; i < n; i++)
        to[i] = (from[i] + 1) / (to[i] + 2);
}

static __attribute__((noipa)) void short_rows(int n)
{
    for (int i = 0; i < n; i++)
        to[i] = (from[i] + 1) / (to[i] + 2);
}

static void repeat(void (*rows)(int), int n)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC / 2; clock() < end;)
        for (int i = 0; i < 20000; i++)
            rows(n);
}

int main(void)
{
    repeat(long_rows, LENGTH);
    repeat(short_rows, 1);
    return 0;
}
