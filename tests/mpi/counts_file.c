/* MPI-IO on two ranks, which make a file of 200 bytes. */
#include "counts.h"

#define IGNORE MPI_STATUS_IGNORE

int main(void)
{
    int mode = MPI_MODE_CREATE | MPI_MODE_RDWR;
    char data[100] = {0};
    MPI_Offset own;
    MPI_Request request;
    MPI_File file;

    begin(2, MPI_THREAD_SINGLE);
    own = 100L * rank;
    EXPECT(0, 0, MPI_File_open(MPI_COMM_WORLD, "data", mode, MPI_INFO_NULL, &file));
    EXPECT(100, 0, MPI_File_write_at_all(file, own, data, 100, MPI_BYTE, IGNORE));
    EXPECT(7, 0, MPI_File_iwrite_at(file, own, data, 7, MPI_BYTE, &request));
    EXPECT(0, 0, MPI_Wait(&request, IGNORE));
    EXPECT(9, 0, MPI_File_write_at_all_begin(file, own, data, 9, MPI_BYTE));
    EXPECT(0, 0, MPI_File_write_at_all_end(file, data, IGNORE));
    EXPECT(0, 0, MPI_File_sync(file));
    EXPECT(0, 0, MPI_Barrier(MPI_COMM_WORLD));

    EXPECT(0, 30, MPI_File_read_at(file, 170, data, 100, MPI_BYTE, IGNORE));
    EXPECT(0, 0, MPI_File_read_at(file, 200, data, 100, MPI_BYTE, IGNORE));
    EXPECT(0, 40, MPI_File_read_at_all(file, own, data, 40, MPI_BYTE, IGNORE));
    EXPECT(0, 11, MPI_File_iread_at(file, own, data, 11, MPI_BYTE, &request));
    EXPECT(0, 0, MPI_Wait(&request, IGNORE));
    EXPECT(0, 17, MPI_File_iread_at_all(file, own, data, 17, MPI_BYTE, &request));
    EXPECT(0, 0, MPI_Wait(&request, IGNORE));
    EXPECT(0, 0, MPI_File_read_at_all_begin(file, own, data, 13, MPI_BYTE));
    EXPECT(0, 13, MPI_File_read_at_all_end(file, data, IGNORE));
    EXPECT(0, 0, MPI_File_close(&file));
    return end();
}
