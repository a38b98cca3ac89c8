/* Usage: frames assembly|large */
#include <string.h>
#include <unistd.h>

#include "burn.h"

void bare_kernel(long iterations);

static OUT_OF_LINE void call_assembly(void)
{
    while (thread_cpu_s() < 0.4)
        bare_kernel(2000000);
}

static OUT_OF_LINE void below_large_frame(void)
{
    burn(0.4);
    /* The frames above must still be there when a collector that had to queue reads them. */
    usleep(200000);
    KEEP_FRAME();
}

static OUT_OF_LINE void large_frame(void)
{
    char array[1 << 20];

    memset(array, 0, sizeof array);
    __asm__ volatile("" : : "r"(array) : "memory");
    below_large_frame();
    KEEP_FRAME();
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "assembly") == 0)
        call_assembly();
    else
        large_frame();
    return 0;
}
