/* A stretch of a run, in time since its first rank started. */
#ifndef ADV_PROFILE_TIME_RANGE_H
#define ADV_PROFILE_TIME_RANGE_H

#include <stdint.h>

/* A zeroed struct is no range: the whole run. */
struct adv_time_range {
    int64_t from_ns;
    int64_t to_ns; /* INT64_MAX for the run's end */
};

#endif
