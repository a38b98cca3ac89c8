/* The collective write of a staged file, with parallel HDF5. */
#ifndef ADV_STORE_STAGED_WRITE_H
#define ADV_STORE_STAGED_WRITE_H

#include <mpi.h>

#include "store/part.h"

/* Collective over comm; each process brings any number of parts, or votes no with NULL parts.
 * Returns 0 on all processes or -1 on all. Space is reserved before HDF5 touches the file, since
 * MPI-IO crashes or hangs on a full disk. */
int adv_staged_write(MPI_Comm comm, const char *path, const struct adv_part *parts, size_t count,
                     struct adv_error *err);

#endif
