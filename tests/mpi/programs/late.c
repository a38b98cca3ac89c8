/* Rank 1 spends a good while in one MPI call. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(void)
{
    int rank;
    int size;

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank == 0) {
        printf("%d ranks\n", size);
        usleep(500000);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
