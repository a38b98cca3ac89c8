/* Two ranks that never call MPI_Init. */
#include "counts.h"

int main(void)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    char path[32];
    int sum;

    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Group_rank(group, &rank);
    snprintf(path, sizeof path, "expected.%d", rank);
    expected = fopen(path, "w");
    expect_calls("MPI_Session_init", 1, 0, 0);
    EXPECT(0, 0,
           MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm));
    EXPECT(4, 4, MPI_Allreduce(&(int){1}, &sum, 1, MPI_INT, MPI_SUM, comm));
    CHECK(sum == 2);
    EXPECT(4 * !rank, 4 * rank, MPI_Bcast(&sum, 1, MPI_INT, 0, comm));
    EXPECT(0, 0, MPI_Comm_free(&comm));
    MPI_Group_free(&group);
    EXPECT(0, 0, MPI_Session_finalize(&session));
    return fclose(expected) != 0;
}
