/* Prints a small journal of two ranks with every table, so that the seed follows the data model. */
#include <stdio.h>

#include "profile/record.h"
#include "tests/unit/merge/random_profile.h"

static void print_record(struct adv_record_header *header, const struct adv_profile *now,
                         const struct adv_profile *before)
{
    struct adv_buffer record = {0};

    header->sequence++;
    adv_record_encode(&record, header, now, before);
    fwrite(record.bytes, 1, record.size, stdout);
    adv_buffer_free(&record);
}

int main(void)
{
    for (int rank = 0; rank < 2; rank++) {
        struct adv_record_header header = {.writer = rank + 1, .rank = rank};
        struct adv_profile profiles[2];

        for (int i = 0; i <= rank; i++) {
            test_random_profile(&profiles[i], rank, 3, (uint64_t)rank + (uint64_t)i);
            header.flags = i ? ADV_RECORD_ENDED : 0;
            print_record(&header, &profiles[i], i ? &profiles[0] : NULL);
        }
        for (int i = 0; i <= rank; i++)
            adv_profile_free(&profiles[i]);
    }
    return fflush(stdout) != 0;
}
