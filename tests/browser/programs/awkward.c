/* An imbalanced job whose function and file have names that HTML would take for markup. With the
 * argument "die", rank 0 is killed while the others wait for it. */
#include <mpi.h>
#include <signal.h>
#include <string.h>
#include <time.h>

static volatile double sink;

#line 1 "</script><img src=x><!--\"'&amp;\377.c"
static void work(double seconds) __asm__("\"<b id=injected>work</b></script>\"");

__attribute__((noinline)) static void work(double seconds)
{
    for (clock_t end = clock() + (clock_t)(seconds * CLOCKS_PER_SEC); clock() < end;) {
        for (int i = 0; i < 1000000; i++)
            sink += i;
    }
}

int main(int argc, char **argv)
{
    int rank;
    int size;
    int sent = 0;
    int received;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int step = 0; step < 10; step++) {
        work(rank == 0 ? 0.08 : 0.02);
        MPI_Sendrecv(&sent, 1, MPI_INT, (rank + 1) % size, 0, &received, 1, MPI_INT,
                     (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    if (rank == 0 && argc > 1 && strcmp(argv[1], "die") == 0)
        raise(SIGKILL);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
