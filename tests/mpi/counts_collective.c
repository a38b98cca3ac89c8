/* Collectives on three ranks. Wherever MPI ignores an argument, it is null. */
#include "counts.h"

#define WORLD MPI_COMM_WORLD
#define NO_TYPE MPI_DATATYPE_NULL

static int out[64];
static int in[64];
static const int counts[] = {1, 2, 3};
static const int starts[] = {0, 8, 16};
static const MPI_Datatype types[] = {MPI_CHAR, MPI_SHORT, MPI_INT};
static long own; /* the bytes of counts[rank] */

static void at_root(void)
{
    EXPECT(20, 0, MPI_Bcast(out, 5, MPI_INT, 1, WORLD));
    EXPECT(8, 8, MPI_Reduce(MPI_IN_PLACE, in, 2, MPI_INT, MPI_SUM, 1, WORLD));
    EXPECT(8, 24, MPI_Gather(MPI_IN_PLACE, 0, NO_TYPE, in, 2, MPI_INT, 1, WORLD));
    EXPECT(8, 24, MPI_Gatherv(MPI_IN_PLACE, 9, NO_TYPE, in, counts, starts, MPI_INT, 1, WORLD));
    EXPECT(36, 12, MPI_Scatter(out, 3, MPI_INT, MPI_IN_PLACE, 9, NO_TYPE, 1, WORLD));
    EXPECT(24, 8, MPI_Scatterv(out, counts, starts, MPI_INT, in, 2, MPI_INT, 1, WORLD));
}

static void off_root(void)
{
    EXPECT(0, 20, MPI_Bcast(in, 5, MPI_INT, 1, WORLD));
    EXPECT(8, 0, MPI_Reduce(out, NULL, 2, MPI_INT, MPI_SUM, 1, WORLD));
    EXPECT(8, 0, MPI_Gather(out, 2, MPI_INT, NULL, 9, NO_TYPE, 1, WORLD));
    EXPECT(own, 0, MPI_Gatherv(out, rank + 1, MPI_INT, NULL, NULL, NULL, NO_TYPE, 1, WORLD));
    EXPECT(0, 12, MPI_Scatter(NULL, 9, NO_TYPE, in, 3, MPI_INT, 1, WORLD));
    EXPECT(0, own, MPI_Scatterv(NULL, NULL, NULL, NO_TYPE, in, rank + 1, MPI_INT, 1, WORLD));
}

static void among_all(void)
{
    const int mine[] = {rank + 1, rank + 1, rank + 1};
    const int twos[] = {2, 2, 2};
    const MPI_Datatype my_types[] = {types[rank], types[rank], types[rank]};
    MPI_Request requests[3];

    EXPECT(12, 12, MPI_Allreduce(MPI_IN_PLACE, in, 3, MPI_INT, MPI_SUM, WORLD));
    EXPECT(4, 4, MPI_Scan(out, in, 1, MPI_INT, MPI_SUM, WORLD));
    EXPECT(4, rank ? 4 : 0, MPI_Exscan(out, in, 1, MPI_INT, MPI_SUM, WORLD));
    EXPECT(24, own, MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, WORLD));
    EXPECT(24, 8, MPI_Reduce_scatter_block(out, in, 2, MPI_INT, MPI_SUM, WORLD));
    EXPECT(8, 24, MPI_Allgather(MPI_IN_PLACE, 9, NO_TYPE, in, 2, MPI_INT, WORLD));
    EXPECT(own, 24, MPI_Allgatherv(MPI_IN_PLACE, 9, NO_TYPE, in, counts, starts, MPI_INT, WORLD));
    EXPECT(24, 24, MPI_Alltoall(MPI_IN_PLACE, 9, NO_TYPE, in, 2, MPI_INT, WORLD));
    EXPECT(24, 3 * own,
           MPI_Alltoallv(out, counts, starts, MPI_INT, in, mine, starts, MPI_INT, WORLD));
    EXPECT(24, 24,
           MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, NO_TYPE, in, twos, starts, MPI_INT, WORLD));
    EXPECT(14, 6 << rank,
           MPI_Alltoallw(out, twos, starts, types, in, twos, starts, my_types, WORLD));
    EXPECT(0, 0, MPI_Ibarrier(WORLD, &requests[0]));
    EXPECT(8, 8, MPI_Iallreduce(out, in, 2, MPI_INT, MPI_SUM, WORLD, &requests[1]));
    EXPECT(4, 12, MPI_Iallgather(out, 1, MPI_INT, in + 2, 1, MPI_INT, WORLD, &requests[2]));
    EXPECT(0, 0, MPI_Waitall(3, requests, MPI_STATUSES_IGNORE));
}

/* Rank 1 is the root, rank 2 looks on from its group, and rank 0 is the other group. */
static void between_groups(void)
{
    int root = rank == 0 ? 0 : rank == 1 ? MPI_ROOT : MPI_PROC_NULL;
    long at_root = rank == 1 ? 8 : 0;
    long opposite = rank == 0 ? 8 : 0;
    MPI_Comm group;
    MPI_Comm inter;

    EXPECT(0, 0, MPI_Comm_split(WORLD, rank > 0, rank, &group));
    EXPECT(0, 0, MPI_Intercomm_create(group, 0, WORLD, rank ? 0 : 1, 0, &inter));
    EXPECT(at_root, opposite, MPI_Bcast(in, 2, MPI_INT, root, inter));
    EXPECT(opposite, at_root, MPI_Reduce(out, in, 2, MPI_INT, MPI_SUM, root, inter));
    EXPECT(opposite, at_root, MPI_Gather(out, 2, MPI_INT, in, 2, MPI_INT, root, inter));
    EXPECT(at_root, opposite, MPI_Scatter(out, 2, MPI_INT, in, 2, MPI_INT, root, inter));
    EXPECT(4, rank ? 4 : 8, MPI_Allgather(out, 1, MPI_INT, in, 1, MPI_INT, inter));
    EXPECT(0, 0, MPI_Comm_free(&inter));
    EXPECT(0, 0, MPI_Comm_free(&group));
}

static void among_neighbors(void)
{
    const int others[] = {1, 2};
    const int first = 0;
    const int periodic = 0;
    long on_line = rank == 1 ? 2 : 1;
    int sources = rank ? 1 : 0;
    int targets = rank ? 0 : 2;
    MPI_Comm line;
    MPI_Comm star;

    EXPECT(0, 0, MPI_Cart_create(WORLD, 1, &size, &periodic, 0, &line));
    EXPECT(8, 8 * on_line, MPI_Neighbor_allgather(out, 2, MPI_INT, in, 2, MPI_INT, line));
    EXPECT(4 * on_line, 4 * on_line, MPI_Neighbor_alltoall(out, 1, MPI_INT, in, 1, MPI_INT, line));
    EXPECT(0, 0,
           MPI_Dist_graph_create_adjacent(WORLD, sources, &first, counts, targets, others, counts,
                                          MPI_INFO_NULL, 0, &star));
    EXPECT(rank ? 0 : 12, 4L * rank,
           MPI_Neighbor_alltoallv(out, counts, starts, MPI_INT, in, &rank, starts, MPI_INT, star));
    EXPECT(0, 0, MPI_Comm_free(&line));
    EXPECT(0, 0, MPI_Comm_free(&star));
}

int main(void)
{
    begin(3, MPI_THREAD_SINGLE);
    own = 4L * counts[rank];
    if (rank == 1)
        at_root();
    else
        off_root();
    among_all();
    between_groups();
    among_neighbors();
    return end();
}
