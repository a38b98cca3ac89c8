/* A rank spawns a child that inherits the way to its collector. Only the parent's calls count. */
#include "counts.h"

static int be_child(void)
{
    MPI_Comm parent;
    int value;

    MPI_Init(NULL, NULL);
    MPI_Comm_get_parent(&parent);
    MPI_Recv(&value, 1, MPI_INT, 0, 0, parent, MPI_STATUS_IGNORE);
    MPI_Comm_disconnect(&parent);
    return MPI_Finalize();
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);

    return value ? value : "";
}

int main(int argc, char **argv)
{
    char preload[4096];
    char shared[256];
    char *arguments[] = {preload, shared, argv[0], "child", NULL};
    MPI_Comm child;

    if (argc > 1)
        return be_child();
    snprintf(preload, sizeof preload, "LD_PRELOAD=%s", variable("LD_PRELOAD"));
    snprintf(shared, sizeof shared, "ADVMPI_SHARED=%s", variable("ADVMPI_SHARED"));
    begin(1, MPI_THREAD_SINGLE);
    EXPECT(0, 0,
           MPI_Comm_spawn("env", arguments, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &child,
                          MPI_ERRCODES_IGNORE));
    /* The child has no rank in this world, so this is nobody's traffic. */
    EXPECT(4, 0, MPI_Send(&rank, 1, MPI_INT, 0, 0, child));
    EXPECT(0, 0, MPI_Comm_disconnect(&child));
    return end();
}
