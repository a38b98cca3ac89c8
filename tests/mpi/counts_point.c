/* Point-to-point calls around a ring of three ranks. */
#include "counts.h"

#include <errno.h>
#include <setjmp.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

enum { ROOM = 1000, MANY = 100 };

static int out[ROOM];
static int in[MANY][ROOM];
static int next;
static int previous;

static void send_on(int count, int tag)
{
    EXPECT(4L * count, 0, MPI_Send(out, count, MPI_INT, next, tag, WORLD));
    expect_messages(next, 1, 4L * count);
}

/* Posts more room than the message will need. */
static void post(int count, int tag, MPI_Request *request)
{
    EXPECT(0, 4L * count, MPI_Irecv(in[tag], ROOM, MPI_INT, MPI_ANY_SOURCE, tag, WORLD, request));
}

static void blocking(void)
{
    MPI_Message message;
    MPI_Request request;
    MPI_Status status;
    int found;

    send_on(3, 0);
    EXPECT(0, 0, MPI_Probe(previous, 0, WORLD, IGNORE));
    EXPECT(0, 12, MPI_Recv(in, ROOM, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &status));
    CHECK(status.MPI_SOURCE == previous);
    send_on(5, 1);
    EXPECT(0, 0, MPI_Mprobe(previous, 1, WORLD, &message, IGNORE));
    EXPECT(0, 20, MPI_Mrecv(in, ROOM, MPI_INT, &message, IGNORE));
    send_on(7, 2);
    POLL_UNTIL(found, MPI_Iprobe(previous, 2, WORLD, &found, IGNORE));
    POLL_UNTIL(found, MPI_Improbe(previous, 2, WORLD, &found, &message, IGNORE));
    EXPECT(0, 28, MPI_Imrecv(in, ROOM, MPI_INT, &message, &request));
    EXPECT(0, 0, MPI_Wait(&request, IGNORE));
    EXPECT(8, 8,
           MPI_Sendrecv(out, 2, MPI_INT, next, 3, in, 9, MPI_INT, previous, 3, WORLD, IGNORE));
    EXPECT(16, 16, MPI_Sendrecv_replace(in, 4, MPI_INT, next, 4, previous, 4, WORLD, IGNORE));
    expect_messages(next, 2, 24);
}

static void with_nobody(void)
{
    MPI_Request requests[3];

    EXPECT(0, 0, MPI_Send(out, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD));
    EXPECT(0, 0, MPI_Recv(in, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD, IGNORE));
    EXPECT(0, 0, MPI_Isend(out, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[0]));
    EXPECT(0, 0, MPI_Irecv(in, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[1]));
    EXPECT(0, 0, MPI_Send_init(out, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[2]));
    EXPECT(0, 0, MPI_Start(&requests[2]));
    EXPECT(0, 0, MPI_Waitall(3, requests, MPI_STATUSES_IGNORE));
    EXPECT(0, 0, MPI_Request_free(&requests[2]));
}

static void exchange(int n, MPI_Request *requests)
{
    for (int i = 0; i < n; i++)
        post(i + 1, i, &requests[i]);
    for (int i = 0; i < n; i++)
        send_on(i + 1, i);
}

static void every_completion(int n)
{
    MPI_Request requests[MANY];
    int which[MANY];
    int done;

    exchange(n, requests);
    EXPECT(0, 0, MPI_Waitall(n, requests, MPI_STATUSES_IGNORE));
    exchange(n, requests);
    POLL_UNTIL(done, MPI_Testall(n, requests, &done, MPI_STATUSES_IGNORE));
    exchange(n, requests);
    POLL_UNTIL(*which == MPI_UNDEFINED, MPI_Waitany(n, requests, which, IGNORE));
    exchange(n, requests);
    POLL_UNTIL(done && *which == MPI_UNDEFINED, MPI_Testany(n, requests, which, &done, IGNORE));
    exchange(n, requests);
    POLL_UNTIL(done == MPI_UNDEFINED, MPI_Waitsome(n, requests, &done, which, MPI_STATUSES_IGNORE));
    exchange(n, requests);
    POLL_UNTIL(done == MPI_UNDEFINED, MPI_Testsome(n, requests, &done, which, MPI_STATUSES_IGNORE));
    exchange(1, requests);
    POLL_UNTIL(done, MPI_Test(requests, &done, IGNORE));
}

static void cancelled_and_freed(void)
{
    MPI_Request request;
    int done;

    post(0, MANY - 1, &request);
    EXPECT(0, 0, MPI_Cancel(&request));
    EXPECT(0, 0, MPI_Wait(&request, IGNORE));
    EXPECT(44, 0, MPI_Issend(out, 11, MPI_INT, next, 0, WORLD, &request));
    expect_messages(next, 1, 44);
    EXPECT(0, 0, MPI_Request_free(&request));
    post(11, 0, &request);
    POLL_UNTIL(done, MPI_Request_get_status(request, &done, IGNORE));
    EXPECT(0, 0, MPI_Request_free(&request));
}

/* The type is freed while in use, and the next one is likely to get its handle. */
static void persistent(int length)
{
    MPI_Request requests[2];
    MPI_Datatype type;

    MPI_Type_contiguous(length, MPI_INT, &type);
    MPI_Type_commit(&type);
    EXPECT(0, 0, MPI_Recv_init(in, 9, type, previous, 0, WORLD, &requests[0]));
    EXPECT(0, 0, MPI_Send_init(out, 2, type, next, 0, WORLD, &requests[1]));
    MPI_Type_free(&type);
    for (int i = 0; i < 3; i++) {
        EXPECT(8L * length, 8L * length, MPI_Startall(2, requests));
        EXPECT(0, 0, MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
    }
    EXPECT(0, 8L * length, MPI_Start(&requests[0]));
    EXPECT(8L * length, 0, MPI_Start(&requests[1]));
    expect_messages(next, 4, 32L * length);
    for (int i = 0; i < 4; i++)
        EXPECT(0, 0, MPI_Wait(&requests[i % 2], IGNORE));
    EXPECT(0, 0, MPI_Request_free(&requests[0]));
    EXPECT(0, 0, MPI_Request_free(&requests[1]));
}

static void swap(MPI_Comm comm, int to, int world_rank)
{
    EXPECT(4, 4, MPI_Sendrecv_replace(in, 1, MPI_INT, to, 0, MPI_ANY_SOURCE, 0, comm, IGNORE));
    expect_messages(world_rank, 1, 4);
}

static void other_communicators(void)
{
    MPI_Comm comm;
    MPI_Comm inter;

    for (int i = 0; i < 5; i++) {
        int reversed = i % 2 == 0;
        int own = reversed ? size - 1 - rank : rank;

        EXPECT(0, 0, MPI_Comm_split(WORLD, 0, own, &comm));
        swap(comm, (own + 1) % size, reversed ? previous : next);
        EXPECT(0, 0, MPI_Comm_free(&comm));
    }
    /* World rank 0 faces the group {2, 1}. */
    EXPECT(0, 0, MPI_Comm_split(WORLD, rank > 0, -rank, &comm));
    EXPECT(0, 0, MPI_Intercomm_create(comm, 0, WORLD, rank ? 0 : 2, 0, &inter));
    if (rank != 1)
        swap(inter, 0, 2 - rank);
    EXPECT(0, 0, MPI_Comm_free(&inter));
    EXPECT(0, 0, MPI_Comm_free(&comm));
}

#define EXPECT_ERROR(call) (CHECK((call) != MPI_SUCCESS), expect_calls(#call, 1, 0, 0))

static void erroneous(void)
{
    MPI_Request requests[2];

    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    EXPECT_ERROR(MPI_Send(out, 1, MPI_DATATYPE_NULL, next, 0, WORLD));
    EXPECT_ERROR(MPI_Send(out, 1, MPI_INT, size, 0, WORLD));
    EXPECT_ERROR(MPI_Isend(out, 1, MPI_INT, 0, 0, MPI_COMM_NULL, requests));
    EXPECT_ERROR(MPI_Bcast(out, -1, MPI_INT, 0, WORLD));
    EXPECT_ERROR(MPI_Wait(NULL, IGNORE));
    EXPECT_ERROR(MPI_Waitall(-1, requests, MPI_STATUSES_IGNORE));
    EXPECT_ERROR(MPI_Test(requests, NULL, IGNORE));
    EXPECT_ERROR(MPI_Request_free(NULL));

    /* One message is truncated, and the other arrives. */
    send_on(2, 0);
    send_on(2, 1);
    EXPECT(0, 0, MPI_Probe(previous, 1, WORLD, IGNORE));
    EXPECT(0, 0, MPI_Irecv(in, 1, MPI_INT, previous, 0, WORLD, &requests[0]));
    post(2, 1, &requests[1]);
    EXPECT_ERROR(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
    /* MPICH leaves the requests after a failed one pending. */
    EXPECT(0, 0, MPI_Wait(&requests[1], IGNORE));
}

static jmp_buf escape;

static void leave_mpi(MPI_Comm *comm, int *code, ...)
{
    (void)comm;
    (void)code;
    longjmp(escape, 1);
}

static void error_handler_that_jumps(void)
{
    MPI_Errhandler handler;

    MPI_Comm_create_errhandler(leave_mpi, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    if (!setjmp(escape))
        MPI_Send(out, 1, MPI_INT, size, 0, WORLD);
    EXPECT(0, 0, MPI_Barrier(WORLD));
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
}

static void as_a_guest(void)
{
    int status;
    pid_t child = fork();

    if (child == 0)
        _exit(MPI_Send(out, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD));
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    errno = EDOM;
    MPI_Rsend(out, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    CHECK(errno == EDOM);
    expect_calls("MPI_Rsend", 1, 0, 0);
}

int main(void)
{
    begin(3, MPI_THREAD_SINGLE);
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
    blocking();
    with_nobody();
    every_completion(4);
    every_completion(MANY / 2);
    cancelled_and_freed();
    persistent(3);
    persistent(5);
    other_communicators();
    erroneous();
    error_handler_that_jumps();
    as_a_guest();
    return end();
}
