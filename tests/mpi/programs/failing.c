/* Completes a persistent receive that has failed, by each call that takes statuses, and prints all
 * that a program can see of it. On two ranks; with an argument, errors stay fatal. */
#include <mpi.h>
#include <stdio.h>

enum { MANY = 40 };
enum way { WAITALL, WAITSOME, TESTALL, TESTSOME, WAYS };

static int rank;
static int handled;

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI gives the type */
static void count_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm;
    handled += *code == MPI_ERR_TRUNCATE;
}

static int complete(enum way way, int count, MPI_Request *requests, MPI_Status *statuses)
{
    int which[MANY];
    int done;

    if (way == WAITALL)
        return MPI_Waitall(count, requests, statuses);
    if (way == WAITSOME)
        return MPI_Waitsome(count, requests, &done, which, statuses);
    if (way == TESTALL)
        return MPI_Testall(count, requests, &done, statuses);
    return MPI_Testsome(count, requests, &done, which, statuses);
}

static void fail(enum way way, int count, MPI_Status *statuses)
{
    MPI_Request requests[MANY];
    MPI_Request *last = &requests[count - 1];
    char out[2] = {0};
    char in;
    int rc;

    if (rank == 1) {
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Send(out, 2, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
        MPI_Send(out, 0, MPI_CHAR, 0, 1, MPI_COMM_WORLD);
        return;
    }
    for (int i = 0; i < count; i++)
        requests[i] = MPI_REQUEST_NULL;
    MPI_Recv_init(&in, 1, MPI_CHAR, 1, 0, MPI_COMM_WORLD, last);
    MPI_Start(last);
    MPI_Barrier(MPI_COMM_WORLD);
    /* The second message arrives after the one that is too long. */
    MPI_Recv(out, 0, MPI_CHAR, 1, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    handled = 0;
    rc = complete(way, count, requests, statuses);
    printf("way %d, %d requests, statuses %s: %s, handled %d, %s\n", way, count,
           statuses == MPI_STATUSES_IGNORE ? "ignored" : "given", rc ? "failed" : "succeeded",
           handled, *last == MPI_REQUEST_NULL ? "freed" : "kept");
    printf("code %d\n", rc);
}

int main(int argc, char **argv)
{
    MPI_Status statuses[MANY];
    MPI_Errhandler handler;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (argc > 1) {
        fail(WAITALL, 1, MPI_STATUSES_IGNORE);
        return MPI_Finalize();
    }
    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    for (enum way way = 0; way < WAYS; way++) {
        fail(way, 1, MPI_STATUSES_IGNORE);
        fail(way, MANY, MPI_STATUSES_IGNORE);
        fail(way, 1, statuses);
    }
    return MPI_Finalize();
}
