/* One message of 3 GiB, from a rank to itself. */
#define _GNU_SOURCE
#include "counts.h"

#include <sys/mman.h>
#include <unistd.h>

#define PIECE (1L << 20)
#define BYTES (3L << 30)

/* One piece of memory mapped over and over, so that the test needs little. */
static char *large_buffer(void)
{
    char *buffer = mmap(NULL, BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int fd = memfd_create("piece", 0);

    CHECK(buffer != MAP_FAILED && ftruncate(fd, PIECE) == 0);
    for (long at = 0; at < BYTES; at += PIECE)
        CHECK(mmap(buffer + at, PIECE, PROT_READ | PROT_WRITE,
                   MAP_SHARED | MAP_FIXED | MAP_POPULATE, fd, 0) != MAP_FAILED);
    return buffer;
}

int main(void)
{
    MPI_Datatype all;
    MPI_Request request;

    begin(1, MPI_THREAD_SINGLE);
    MPI_Type_contiguous(BYTES / 8, MPI_DOUBLE, &all);
    MPI_Type_commit(&all);
    EXPECT(0, BYTES, MPI_Irecv(large_buffer(), 1, all, 0, 0, MPI_COMM_WORLD, &request));
#if MPI_VERSION >= 4
    EXPECT(BYTES, 0, MPI_Send_c(large_buffer(), BYTES, MPI_BYTE, 0, 0, MPI_COMM_WORLD));
#else
    EXPECT(BYTES, 0, MPI_Send(large_buffer(), BYTES / 8, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD));
#endif
    expect_messages(0, 1, BYTES);
    EXPECT(0, 0, MPI_Wait(&request, MPI_STATUS_IGNORE));
    return end();
}
