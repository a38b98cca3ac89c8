#include "base/clock.h"

#include <errno.h>
#include <time.h>

static int64_t read_clock(clockid_t clock)
{
    struct timespec now = {0};

    clock_gettime(clock, &now);
    return now.tv_sec * ADV_SECOND + now.tv_nsec;
}

int64_t adv_clock_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

int64_t adv_clock_unix_ns(void)
{
    return read_clock(CLOCK_REALTIME);
}

int64_t adv_clock_cpu_ns(void)
{
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

void adv_clock_sleep(int64_t duration_ns)
{
    struct timespec left = {duration_ns / ADV_SECOND, duration_ns % ADV_SECOND};

    while (nanosleep(&left, &left) < 0 && errno == EINTR)
        continue;
}
