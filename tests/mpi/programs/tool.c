/* Another PMPI tool, which says how many reductions it saw. */
#include <mpi.h>
#include <stdio.h>

static int seen;

int MPI_Allreduce(const void *in, void *out, int n, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
{
    seen++;
    return PMPI_Allreduce(in, out, n, type, op, comm);
}

int MPI_Finalize(void)
{
    printf("the tool saw %d\n", seen);
    return PMPI_Finalize();
}
