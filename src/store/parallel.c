#include "store/parallel.h"

#include <stdlib.h>

#include "base/memory.h"
#include "store/container.h"
#include "store/staged_write.h"

void adv_parallel_begin(int *rank, int *size)
{
    /* HDF5 first: started after MPI, it would shut itself down in MPI_Finalize. */
    adv_container_own_library();
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_rank(MPI_COMM_WORLD, rank);
    MPI_Comm_size(MPI_COMM_WORLD, size);
}

void adv_parallel_end(void)
{
    MPI_Finalize();
}

void adv_parallel_broadcast(struct adv_buffer *buffer)
{
    int size = (int)buffer->size;

    MPI_Bcast(&size, 1, MPI_INT, 0, MPI_COMM_WORLD);
    buffer->bytes = adv_grow(buffer->bytes, &buffer->capacity, (size_t)size + 1, 1);
    buffer->size = (size_t)size;
    MPI_Bcast(buffer->bytes, size, MPI_CHAR, 0, MPI_COMM_WORLD);
}

int adv_parallel_stage(const char *path, const struct adv_part *parts, size_t count,
                       struct adv_error *err)
{
    return adv_staged_write(MPI_COMM_WORLD, path, parts, count, err);
}
