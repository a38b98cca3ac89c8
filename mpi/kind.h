/* What the layer knows, beyond the standard, of the kind of MPI that it is built for. The two
 * headers define the same names; openmpi.h explains them. */
#ifndef ADV_MPI_KIND_H
#define ADV_MPI_KIND_H

#ifdef ADV_WITH_MPICH
#include "mpi/mpich.h"
#else
#include "mpi/openmpi.h"
#endif

#endif
