/* Disk space, taken before HDF5 needs it: HDF5 does not recover from a failed write. */
#ifndef ADV_STORE_SPACE_H
#define ADV_STORE_SPACE_H

#include <stdint.h>

/* More than HDF5's own structures take for one table and the groups above it. */
#define ADV_METADATA_BYTES 32768

/* Both return 0, or -1 with errno set, and never raise SIGXFSZ. */

/* May this process write a file of that size? */
int adv_space_check_limit(uint64_t size);

/* Allocates the bytes of fd from start to end, which may lengthen the file. */
int adv_space_reserve(int fd, uint64_t start, uint64_t end);

#endif
