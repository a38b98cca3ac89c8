/* What one rank brings to a staged file. */
#ifndef ADV_STORE_PART_H
#define ADV_STORE_PART_H

#include "profile/profile.h"

struct adv_part {
    int64_t writer;
    int64_t sequence;
    struct adv_profile profile;
};

#endif
