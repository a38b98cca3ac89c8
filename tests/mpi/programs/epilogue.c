/* Each rank prints where its code was loaded, calls MPI from three sites, and computes only after
 * MPI_Finalize. */
#include <mpi.h>
#include <stdio.h>
#include <time.h>

static volatile double value;

__attribute__((noipa)) static void epilogue(void)
{
    clock_t start = clock();

    while (clock() - start < CLOCKS_PER_SEC / 4)
        for (int i = 0; i < 1000000; i++)
            value += 1;
}

int main(void)
{
    MPI_Init(NULL, NULL);
    printf("%p\n", (void *)epilogue);
    MPI_Barrier(MPI_COMM_WORLD); /* first */
    MPI_Barrier(MPI_COMM_WORLD); /* second */
    MPI_Barrier(MPI_COMM_WORLD); /* third */
    MPI_Finalize();
    epilogue();
    return 0;
}
