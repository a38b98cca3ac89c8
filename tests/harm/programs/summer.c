/* Rank 0 adds up the numbers on its standard input, and every rank works for a while: in the
 * library that the argument names, if there is one. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include "../../collect/programs/burn.h"

void work(void);

int main(int argc, char **argv)
{
    void (*run)(void) = work;
    char line[32];
    long sum = 0;
    int rank;

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    while (rank == 0 && fgets(line, sizeof line, stdin))
        sum += strtol(line, NULL, 10);
    MPI_Bcast(&sum, 1, MPI_LONG, 0, MPI_COMM_WORLD);
    if (argc > 1)
        run = (void (*)(void))dlsym(dlopen(argv[1], RTLD_NOW), "work");
    for (double end = thread_cpu_s() + 0.1; thread_cpu_s() < end;) {
        for (int i = 0; i < 10; i++)
            run();
    }
    if (rank == 1)
        printf("sum %ld\n", sum);
    MPI_Finalize();
    return 0;
}
