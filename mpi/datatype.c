#include "mpi/datatype.h"

static bool is_predefined(MPI_Datatype type)
{
    int integers;
    int addresses;
    int types;
    int combiner = MPI_UNDEFINED;

    adv_mpi.Type_get_envelope(type, &integers, &addresses, &types, &combiner);
    return combiner == MPI_COMBINER_NAMED;
}

uint64_t adv_type_size(struct adv_cached_type *cached, MPI_Datatype type)
{
    MPI_Count size = 0;

    /* Not every call checks its types, and asking about a null one would end the job. */
    if (!type || type == MPI_DATATYPE_NULL)
        return 0;
    if (adv_mpi.Type_size_x(type, &size) != MPI_SUCCESS || size < 0)
        return 0;
    if (cached->type != type)
        *cached = (struct adv_cached_type){type, is_predefined(type) ? (uint64_t)size : 0};
    return (uint64_t)size;
}
