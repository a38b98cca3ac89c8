/* Relaxes the temperature along a rod that is shared out badly: rank 0 has three times the cells of
 * any other rank, so the others spend most of each step waiting for it in MPI_Allreduce. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { CELLS = 50000, STEPS = 130, SWEEPS = 40 };

/* Moves each cell to the mean of its neighbours, and returns how much changed. */
static double relax(double *rod, int cells)
{
    double change = 0;

    for (int i = 1; i < cells - 1; i++) {
        double mean = (rod[i - 1] + rod[i + 1]) / 2;

        change += (mean - rod[i]) * (mean - rod[i]);
        rod[i] = mean;
    }
    return change;
}

static double solve(double *rod, int cells)
{
    double total = 0;

    for (int step = 0; step < STEPS; step++) {
        double change = 0;

        for (int sweep = 0; sweep < SWEEPS; sweep++)
            change += relax(rod, cells);
        MPI_Allreduce(&change, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    return total;
}

int main(int argc, char **argv)
{
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    int cells = rank == 0 ? 3 * CELLS : CELLS;
    double *rod = malloc(cells * sizeof *rod);

    if (!rod) {
        perror("imbalance");
        return EXIT_FAILURE;
    }
    for (int i = 0; i < cells; i++)
        rod[i] = 20 + i % 1000;

    double change = solve(rod, cells);

    if (rank == 0)
        printf("change in step %d: %g\n", STEPS, change);
    free(rod);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
