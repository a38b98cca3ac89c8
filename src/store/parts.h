/* The list of a staged file's parts. Each table of the file holds the parts' rows one part after
 * another, in the order of this list. Private to the store. */
#ifndef ADV_STORE_PARTS_H
#define ADV_STORE_PARTS_H

#include "profile/profile.h"

/* Between a staged file's name and the random end of its temporary name. */
#define ADV_STAGED_TEMPORARY ".part-"

struct adv_part_row {
    int64_t writer;
    int64_t sequence;
    int64_t checksum; /* HDF5 has none for contiguous tables */
    int64_t rows[ADV_TABLE_COUNT];
};

extern const struct adv_schema adv_part_schema;

/* A checksum starts from the part's identity, and takes in its packed rows, table by table. */
int64_t adv_part_checksum_start(const struct adv_part_row *part);
int64_t adv_part_checksum_add(int64_t checksum, const void *bytes, size_t size);

#endif
