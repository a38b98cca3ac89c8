/* Two loops, each of which runs for as many milliseconds of CPU time as its argument says. */
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>

static volatile sig_atomic_t done;

static void finish(int signal_number)
{
    done = signal_number;
}

static __attribute__((noinline)) void allow(const char *text)
{
    long ms = strtol(text, NULL, 10);

    done = 0;
    signal(SIGPROF, finish);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {ms / 1000, ms % 1000 * 1000}}, NULL);
}

int main(int argc, char **argv)
{
    volatile double sum = 1;

    if (argc != 3)
        return 2;
    allow(argv[1]);
    while (!done)
        sum += 1;
    allow(argv[2]);
    while (!done)
        sum -= 1;
    return 0;
}
