/* Usage: doomed WAY [RANK]. All ranks work, meet, and create the file ready.RANK. Then RANK, by
 * default 0, ends in that way, while the others wait in a barrier. Tests find the lines that are
 * marked. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static volatile double sink;
static int rank;

__attribute__((noinline)) static void work(double seconds)
{
    for (clock_t end = clock() + (clock_t)(seconds * CLOCKS_PER_SEC); clock() < end;) {
        for (int i = 0; i < 2000000; i++) /* mark: work */
            sink += i;
    }
}

static void announce(void)
{
    char name[32];
    FILE *file;

    snprintf(name, sizeof name, "ready.%d", rank);
    file = fopen(name, "w");
    if (file)
        fclose(file);
}

static void await_go(void)
{
    while (access("go", F_OK) < 0)
        work(0.01);
}

static void finalize(void)
{
    MPI_Finalize();
}

static void hang(const char *way)
{
    int value = 0;

    if (strcmp(way, "recv") == 0)
        MPI_Recv(&value, 1, MPI_INT, rank, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* mark: recv */
    while (strcmp(way, "poll") == 0 && !value)
        MPI_Iprobe(rank, 1, MPI_COMM_WORLD, &value, MPI_STATUS_IGNORE); /* mark: poll */
    if (strcmp(way, "loop") == 0)
        work(1000);
}

static void die(const char *way)
{
    if (strcmp(way, "abort") == 0)
        MPI_Abort(MPI_COMM_WORLD, 9); /* mark: abort */
    work(0.1);
    if (strcmp(way, "segfault") == 0)
        raise(SIGSEGV);
    if (strcmp(way, "sigkill") == 0)
        raise(SIGKILL);
    if (strcmp(way, "_exit") == 0)
        _exit(5);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    work(0.05);
    MPI_Allreduce(MPI_IN_PLACE, &(int){0}, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    announce();
    if (getenv("DOOMED_WAITS"))
        await_go();
    if (rank == (argc > 2 ? strtol(argv[2], NULL, 10) : 0)) {
        hang(argv[1]);
        die(argv[1]);
    }
    MPI_Barrier(MPI_COMM_WORLD); /* mark: barrier */
    if (rank == 0)
        puts("done");
    if (strcmp(argv[1], "atexit") == 0)
        return atexit(finalize);
    finalize();
    work(0.05);
    return 0;
}
