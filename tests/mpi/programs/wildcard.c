/* Each rank holds a wildcard receive from just after MPI_Init, and prints what it gets. Rank 0's
 * stays open while the others are in MPI_Finalize: any message then would not be the program's. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(void)
{
    MPI_Request request;
    MPI_Status status;
    int value = -1;
    int rank;
    int size;
    int sent;
    int cancelled;

    MPI_Init(NULL, NULL);
    MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    sent = 100 + (rank + 1) % size;
    MPI_Send(&sent, 1, MPI_INT, (rank + 1) % size, 7, MPI_COMM_WORLD);
    MPI_Wait(&request, &status);
    printf("rank %d got %d with tag %d\n", rank, value, status.MPI_TAG);
    if (rank == 0) {
        MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
        for (int i = 0; i < 30; i++) {
            MPI_Request_get_status(request, &sent, MPI_STATUS_IGNORE);
            usleep(10000);
        }
        MPI_Cancel(&request);
        MPI_Wait(&request, &status);
        MPI_Test_cancelled(&status, &cancelled);
        if (!cancelled)
            puts("a stray message");
    }
    MPI_Finalize();
    return 0;
}
