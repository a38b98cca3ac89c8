/* The part of counts_fortran.F90 that is written in C. */
#include <mpi.h>
#include <stddef.h>

void start_in_c(void)
{
    int provided;

    MPI_Init_thread(NULL, NULL, MPI_THREAD_SINGLE, &provided);
}

void receive_in_c(MPI_Fint *request, const int *from)
{
    static int inbox[100];
    MPI_Request made;

    MPI_Irecv(inbox, 100, MPI_INT, *from, 0, MPI_COMM_WORLD, &made);
    *request = MPI_Request_c2f(made);
}
