/* Three phases, of which MPI_Pcontrol leaves the middle one out. With an argument it only calls
 * MPI_Pcontrol, that many times. */
#include <mpi.h>
#include <stdlib.h>
#include <time.h>

#define PHASE(name) \
    __attribute__((noinline)) static void name(int rank, int messages) \
    { \
        clock_t end = clock() + CLOCKS_PER_SEC / 5; \
        while (clock() < end) { \
            for (volatile int i = 0; i < 100000; i++) \
                continue; \
        } \
        exchange(rank, messages); \
        __asm__ volatile("" : : "i"(__LINE__)); \
    }

__attribute__((noinline)) static void exchange(int rank, int messages)
{
    int value = 0;

    while (messages-- > 0)
        MPI_Sendrecv_replace(&value, 1, MPI_INT, !rank, 0, !rank, 0, MPI_COMM_WORLD,
                             MPI_STATUS_IGNORE);
}

PHASE(first)
PHASE(left_out)
PHASE(last)

int main(int argc, char **argv)
{
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (long i = argc > 1 ? strtol(argv[1], NULL, 10) : 0; i > 0; i--)
        MPI_Pcontrol((int)(i % 2));
    if (argc == 1) {
        first(rank, 1);
        MPI_Pcontrol(0);
        left_out(rank, 10);
        MPI_Pcontrol(1, "a region of another tool");
        last(rank, 100);
    }
    return MPI_Finalize();
}
