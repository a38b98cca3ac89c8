/* Computes and meets the other ranks until the file "finish" exists. */
#include <mpi.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int done = 0;

    MPI_Init(&argc, &argv);
    while (!done) {
        for (volatile int i = 0; i < 1000000; i++)
            continue;
        done = access("finish", F_OK) == 0;
        MPI_Allreduce(MPI_IN_PLACE, &done, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
