/* After MPI_Finalize, rank 0 runs a shell command, with its parent's pid in $COLLECTOR. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    char collector[16];
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Finalize();
    if (rank != 0)
        return 0;
    snprintf(collector, sizeof collector, "%d", getppid());
    setenv("COLLECTOR", collector, 1);
    execl("/bin/sh", "sh", "-c", argv[1], (char *)NULL);
    return 1;
}
