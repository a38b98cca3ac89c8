/* Two ranks that time their own loops and MPI calls. They take turns: one computes while the other
 * waits for it, each time in another way. A rank writes timed.RANK, with a JSON object for each
 * loop and call. Work is measured out in CPU time, so that the machine's speed does not matter. */
#include <mpi.h>
#include <stdio.h>
#include <time.h>

#define WORLD MPI_COMM_WORLD

/* Runs a statement that makes the named call `calls` times. All on one line. */
#define TIME_CALLS(name, calls, ...) \
    do { \
        double start = seconds(CLOCK_MONOTONIC); \
        __VA_ARGS__; \
        state("mpi", name, __LINE__, calls, seconds(CLOCK_MONOTONIC) - start); \
    } while (0)

enum { TRIPS = 400000 };

static FILE *figures;
static int rank;
static volatile double value = 1;

static double seconds(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void state(const char *kind, const char *name, int line, long calls, double time_s)
{
    fprintf(figures,
            "{\"rank\":%d,\"kind\":\"%s\",\"name\":\"%s\",\"line\":%d,\"calls\":%ld,\"s\":%.9f}\n",
            rank, kind, name, line, calls, time_s);
}

/* These return the line of their loop. */
__attribute__((noipa)) static int multiply(void)
{
    double x = value;

    for (int i = 0; i < TRIPS; i++)
        x = x * 0.999 + 0.5;
    value = x;
    return __LINE__ - 3;
}

__attribute__((noipa)) static int divide(void)
{
    double x = value;

    for (int i = 0; i < TRIPS; i++)
        x = 3 / x + 0.5;
    value = x;
    return __LINE__ - 3;
}

static void time_loop(const char *name, int (*loop)(void), double least_s)
{
    double start = seconds(CLOCK_THREAD_CPUTIME_ID);
    double time_s;
    int line;

    do {
        line = loop();
        time_s = seconds(CLOCK_THREAD_CPUTIME_ID) - start;
    } while (time_s < least_s);
    state("loop", name, line, 0, time_s);
}

static void compute(void)
{
    time_loop("multiply", multiply, rank ? 0.08 : 0.12);
    time_loop("divide", divide, rank ? 0.22 : 0.08);
}

static void keep_waiting(void)
{
    int sum;

    for (int message = 0; message < 4; message++) {
        compute();
        MPI_Send(NULL, 0, MPI_INT, !rank, message, WORLD);
    }
    compute();
    TIME_CALLS("MPI_Allreduce", 1, MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, WORLD));
}

static void wait_in_each_way(void)
{
    MPI_Status *no = MPI_STATUS_IGNORE;
    MPI_Request request;
    int from = !rank;
    int ok;
    long n;

    TIME_CALLS("MPI_Recv", 1, MPI_Recv(NULL, 0, MPI_INT, from, 0, WORLD, no));
    MPI_Irecv(NULL, 0, MPI_INT, from, 1, WORLD, &request);
    TIME_CALLS("MPI_Wait", 1, MPI_Wait(&request, no));
    MPI_Irecv(NULL, 0, MPI_INT, from, 2, WORLD, &request);
    TIME_CALLS("MPI_Test", n, for (n = ok = 0; !ok; n++) MPI_Test(&request, &ok, no));
    TIME_CALLS("MPI_Iprobe", n, for (n = ok = 0; !ok; n++) MPI_Iprobe(from, 3, WORLD, &ok, no));
    TIME_CALLS("MPI_Recv", 1, MPI_Recv(NULL, 0, MPI_INT, from, 3, WORLD, no));
    TIME_CALLS("MPI_Allreduce", 1, MPI_Allreduce(&rank, &ok, 1, MPI_INT, MPI_SUM, WORLD));
}

int main(void)
{
    char path[32];

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    snprintf(path, sizeof path, "timed.%d", rank);
    figures = fopen(path, "w");
    if (!figures)
        MPI_Abort(WORLD, 1);
    for (int turn = 0; turn < 2; turn++) {
        if (turn == rank)
            keep_waiting();
        else
            wait_in_each_way();
    }
    MPI_Finalize();
    return fclose(figures) != 0;
}
