/* The bytes that a count of a datatype holds. */
#ifndef ADV_MPI_DATATYPE_H
#define ADV_MPI_DATATYPE_H

#include "mpi/thread.h"

/* Asks MPI for the size of type, and keeps in cached what will stay true. */
uint64_t adv_type_size(struct adv_cached_type *cached, MPI_Datatype type);

/* MPI must have accepted type, unless count is 0. */
static inline uint64_t adv_bytes(struct adv_thread *thread, MPI_Count count, MPI_Datatype type)
{
    struct adv_cached_type *cached =
        &thread->types[adv_index_hash((uintptr_t)type) % ADV_CACHED_TYPES];

    if (count <= 0)
        return 0;
    if (__builtin_expect(cached->type == type && cached->size, 1))
        return (uint64_t)count * cached->size;
    return (uint64_t)count * adv_type_size(cached, type);
}

#endif
