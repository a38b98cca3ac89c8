/* One-sided calls between two ranks. */
#include "counts.h"

int main(void)
{
    int out[8] = {0};
    int in[8];
    int *base;
    int other;
    MPI_Request request;
    MPI_Win win;

    begin(2, MPI_THREAD_SINGLE);
    other = 1 - rank;
    EXPECT(0, 0, MPI_Win_allocate(256, 4, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win));
    EXPECT(0, 0, MPI_Win_fence(0, win));
    EXPECT(12, 0, MPI_Put(out, 3, MPI_INT, other, 0, 3, MPI_INT, win));
    EXPECT(0, 0, MPI_Put(out, 3, MPI_INT, MPI_PROC_NULL, 0, 3, MPI_INT, win));
    EXPECT(0, 20, MPI_Get(in, 5, MPI_INT, other, 8, 5, MPI_INT, win));
    EXPECT(8, 0, MPI_Accumulate(out, 2, MPI_INT, other, 16, 2, MPI_INT, MPI_SUM, win));
    EXPECT(0, 0, MPI_Win_fence(MPI_MODE_NOSUCCEED, win));

    EXPECT(0, 0, MPI_Win_lock(MPI_LOCK_SHARED, other, 0, win));
    EXPECT(0, 8,
           MPI_Get_accumulate(NULL, 0, MPI_DATATYPE_NULL, in, 2, MPI_INT, other, 0, 2, MPI_INT,
                              MPI_NO_OP, win));
    EXPECT(0, 4, MPI_Fetch_and_op(NULL, in + 2, MPI_INT, other, 3, MPI_NO_OP, win));
    EXPECT(4, 4, MPI_Fetch_and_op(out, in + 3, MPI_INT, other, 4, MPI_SUM, win));
    EXPECT(8, 4, MPI_Compare_and_swap(out, out + 1, in + 4, MPI_INT, other, 5, win));
    EXPECT(0, 0, MPI_Win_flush(other, win));
    EXPECT(0, 28, MPI_Rget(in, 7, MPI_INT, other, 8, 7, MPI_INT, win, &request));
    EXPECT(0, 0, MPI_Wait(&request, MPI_STATUS_IGNORE));
    EXPECT(0, 0, MPI_Win_unlock(other, win));
    EXPECT(0, 0, MPI_Win_free(&win));
    return end();
}
