/* Usage: phases [compute|kernel|sleep SECONDS]... */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "burn.h"

static OUT_OF_LINE void compute(double seconds)
{
    burn(seconds);
}

static OUT_OF_LINE void read_zeros(double seconds)
{
    static char bytes[1 << 22];
    double end = thread_cpu_s() + seconds;
    int fd = open("/dev/zero", O_RDONLY);

    while (thread_cpu_s() < end) {
        if (fd < 0 || read(fd, bytes, sizeof bytes) < 0)
            abort();
    }
    close(fd);
}

static OUT_OF_LINE void doze(double seconds)
{
    usleep((useconds_t)(seconds * 1e6));
    KEEP_FRAME();
}

int main(int argc, char **argv)
{
    for (int i = 1; i + 1 < argc; i += 2) {
        double seconds = strtod(argv[i + 1], NULL);
        if (strcmp(argv[i], "compute") == 0)
            compute(seconds);
        else if (strcmp(argv[i], "kernel") == 0)
            read_zeros(seconds);
        else
            doze(seconds);
    }
    return 0;
}
