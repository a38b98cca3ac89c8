/* Jobs with one planted cause of waiting, or none: planted SCENARIO [STEPS]
 *
 * Each rank prints "rank R waited W of T": T seconds went on the scenario's MPI calls, and for W of
 * those a partner had not yet entered its own call. The ranks must share a node, and so a clock. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_STEPS = 4096, LARGE_BYTES = 4 << 20, STREAM_BYTES = 32 << 20 };

static int rank, size, step;
static double entered[MOST_STEPS], left[MOST_STEPS];
static char *outgoing, *incoming;
static volatile double sink;

static double seconds(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Work is measured in CPU time, so that it is the same on a busy machine. */
__attribute__((noinline)) static void work(double ms)
{
    double end = seconds(CLOCK_THREAD_CPUTIME_ID) + ms / 1e3;

    while (seconds(CLOCK_THREAD_CPUTIME_ID) < end) {
        double x = sink;
        for (int i = 0; i < 100000; i++)
            x = x * 0.999 + 1.0;
        sink = x;
    }
}

__attribute__((noinline)) static void serial_work(double ms)
{
    double end = seconds(CLOCK_THREAD_CPUTIME_ID) + ms / 1e3;

    while (seconds(CLOCK_THREAD_CPUTIME_ID) < end) {
        double x = sink;
        for (int i = 0; i < 100000; i++)
            x = x * 0.998 + 2.0;
        sink = x;
    }
}

static void enter(void)
{
    entered[step] = seconds(CLOCK_MONOTONIC);
}

static void reduce(void)
{
    double value = 1;

    enter();
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void heavy(void)
{
    work(rank == 0 ? 40 : 10);
    reduce();
}

static void rotating(void)
{
    work(step % size == rank ? 40 : 10);
    reduce();
}

static void healthy(void)
{
    work(100);
    reduce();
}

static void serial(void)
{
    if (rank == 0)
        serial_work(120);
    work(80);
    reduce();
}

/* Even ranks send to the next one. */
static void pass_on(double sender_ms, double receiver_ms, int bytes)
{
    work(rank % 2 ? receiver_ms : sender_ms);
    enter();
    if (rank % 2)
        MPI_Recv(incoming, bytes, MPI_BYTE, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else
        MPI_Send(outgoing, bytes, MPI_BYTE, rank + 1, 0, MPI_COMM_WORLD);
}

static void late_sender(void)
{
    pass_on(25, 5, 8);
}

static void late_receiver(void)
{
    pass_on(5, 25, LARGE_BYTES);
}

static void spin(void)
{
    MPI_Request request;
    int done = 0;

    work(rank % 2 ? 5 : 25);
    enter();
    if (rank % 2 == 0) {
        MPI_Send(outgoing, 8, MPI_BYTE, rank + 1, 0, MPI_COMM_WORLD);
    } else if (step % 2) {
        MPI_Irecv(incoming, 8, MPI_BYTE, rank - 1, 0, MPI_COMM_WORLD, &request);
        while (!done)
            MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    } else {
        while (!done)
            MPI_Iprobe(rank - 1, 0, MPI_COMM_WORLD, &done, MPI_STATUS_IGNORE);
        MPI_Recv(incoming, 8, MPI_BYTE, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

static void bandwidth(void)
{
    enter();
    MPI_Sendrecv(outgoing, STREAM_BYTES, MPI_BYTE, rank ^ 1, 0, incoming, STREAM_BYTES, MPI_BYTE,
                 rank ^ 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void large_reduce(void)
{
    enter();
    MPI_Allreduce(outgoing, incoming, STREAM_BYTES / 8, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static const struct scenario {
    const char *name;
    void (*take_step)(void);
    int steps;
    int in_pairs;
    int bytes;
} scenarios[] = {
    {"heavy", heavy, 25, 0, 8},
    {"rotating", rotating, 24, 0, 8},
    {"healthy", healthy, 10, 0, 8},
    {"serial", serial, 5, 0, 8},
    {"late-sender", late_sender, 40, 1, 8},
    {"late-receiver", late_receiver, 40, 1, LARGE_BYTES},
    {"spin", spin, 40, 1, 8},
    {"bandwidth", bandwidth, 100, 1, STREAM_BYTES},
    {"large-reduce", large_reduce, 40, 0, STREAM_BYTES},
};

/* Through PMPI, so that a profile has only the scenario's calls. */
static void print_waiting(const struct scenario *scenario, int steps)
{
    static double last[MOST_STEPS];
    double waited = 0;
    double total = 0;

    if (scenario->in_pairs)
        PMPI_Sendrecv(entered, steps, MPI_DOUBLE, rank ^ 1, 1, last, steps, MPI_DOUBLE, rank ^ 1, 1,
                      MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else
        PMPI_Allreduce(entered, last, steps, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    for (int i = 0; i < steps; i++) {
        if (last[i] > entered[i])
            waited += (last[i] < left[i] ? last[i] : left[i]) - entered[i];
        total += left[i] - entered[i];
    }
    printf("rank %d waited %.6f of %.6f\n", rank, waited, total);
}

static const struct scenario *find_scenario(const char *name)
{
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(name, scenarios[i].name) == 0)
            return &scenarios[i];
    }
    return NULL;
}

int main(int argc, char **argv)
{
    const struct scenario *scenario = argc > 1 ? find_scenario(argv[1]) : NULL;
    long steps = argc > 2 ? strtol(argv[2], NULL, 10) : scenario ? scenario->steps : 0;

    if (!scenario || steps < 1 || steps > MOST_STEPS) {
        fprintf(stderr, "usage: planted SCENARIO [STEPS]\n");
        return 2;
    }
    outgoing = malloc(2 * (size_t)scenario->bytes);
    if (!outgoing)
        return 1;
    memset(outgoing, 0x3f, 2 * (size_t)scenario->bytes);
    incoming = outgoing + scenario->bytes;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (scenario->in_pairs && size % 2) {
        fprintf(stderr, "%s needs an even number of ranks\n", scenario->name);
        MPI_Abort(MPI_COMM_WORLD, 2);
    }
    for (step = 0; step < steps; step++) {
        scenario->take_step();
        left[step] = seconds(CLOCK_MONOTONIC);
    }
    print_waiting(scenario, (int)steps);
    MPI_Finalize();
    free(outgoing);
    return 0;
}
