/* The text of one of a run's source files. */
#ifndef ADV_PROFILE_SOURCE_FILE_H
#define ADV_PROFILE_SOURCE_FILE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"

struct adv_source_file {
    struct adv_buffer text; /* any bytes; the caller frees it */
    int64_t modified_unix_ns;
    bool newer; /* changed after the run began, so its lines may not be those that ran */
};

#endif
