/* What MPI 4 added, for two ranks: large counts, and persistent and partitioned operations. */
#include "counts.h"

static int outbox[100];
static int inbox[100];

static void large_counts(int other)
{
    const MPI_Count counts[] = {1, 3};
    const MPI_Aint offsets[] = {0, 1};
    MPI_Request request;

    EXPECT(0, 20, MPI_Irecv_c(inbox, 100, MPI_INT, other, 0, MPI_COMM_WORLD, &request));
    EXPECT(20, 0, MPI_Send_c(outbox, 5, MPI_INT, other, 0, MPI_COMM_WORLD));
    expect_messages(other, 1, 20);
    EXPECT(0, 0, MPI_Wait(&request, MPI_STATUS_IGNORE));
    EXPECT(4 * counts[rank], 16,
           MPI_Allgatherv_c(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, inbox, counts, offsets, MPI_INT,
                            MPI_COMM_WORLD));
}

static void exchange(int other)
{
    MPI_Request request;

    EXPECT(12, 12,
           MPI_Isendrecv(outbox, 3, MPI_INT, other, 0, inbox, 3, MPI_INT, other, 0, MPI_COMM_WORLD,
                         &request));
    expect_messages(other, 1, 12);
    EXPECT(0, 0, MPI_Wait(&request, MPI_STATUS_IGNORE));
}

static void persistent_collective(void)
{
    MPI_Request request;

    EXPECT(0, 0,
           MPI_Allreduce_init(outbox, inbox, 6, MPI_INT, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL,
                              &request));
    for (int i = 0; i < 3; i++) {
        EXPECT(24, 24, MPI_Start(&request));
        EXPECT(0, 0, MPI_Wait(&request, MPI_STATUS_IGNORE));
    }
    EXPECT(0, 0, MPI_Request_free(&request));
}

static void partitioned(void)
{
    MPI_Request request;
    int arrived;

    if (rank == 0) {
        EXPECT(
            0, 0,
            MPI_Psend_init(outbox, 4, 5, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request));
        EXPECT(80, 0, MPI_Start(&request));
        expect_messages(1, 1, 80);
        EXPECT(0, 0, MPI_Pready(0, request));
        EXPECT(0, 0, MPI_Pready_range(1, 3, request));
    } else {
        EXPECT(0, 0,
               MPI_Precv_init(inbox, 4, 5, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request));
        EXPECT(0, 80, MPI_Start(&request));
        POLL_UNTIL(arrived, MPI_Parrived(request, 0, &arrived));
    }
    EXPECT(0, 0, MPI_Wait(&request, MPI_STATUS_IGNORE));
    EXPECT(0, 0, MPI_Request_free(&request));
}

int main(void)
{
    begin(2, MPI_THREAD_SINGLE);
    large_counts(1 - rank);
    exchange(1 - rank);
    persistent_collective();
    partitioned();
    return end();
}
