/* Time, in nanoseconds. */
#ifndef ADV_BASE_CLOCK_H
#define ADV_BASE_CLOCK_H

#include <stdint.h>

#define ADV_MS INT64_C(1000000)
#define ADV_SECOND INT64_C(1000000000)

/* CLOCK_MONOTONIC. */
int64_t adv_clock_ns(void);
/* Since 1970. */
int64_t adv_clock_unix_ns(void);
/* CPU time of the calling process. */
int64_t adv_clock_cpu_ns(void);

void adv_clock_sleep(int64_t duration_ns);

#endif
