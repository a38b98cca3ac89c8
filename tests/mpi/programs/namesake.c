/* A library, and its user, with a function that is named like one of MPI's Fortran calls. */
#include <stdio.h>

double mpi_init(double a, long b);

#ifdef LIBRARY
double mpi_init(double a, long b)
{
    return a * (double)b;
}
#else
int main(void)
{
    printf("%g %g\n", mpi_init(1.5, 3), mpi_init(2.5, 3));
    return 0;
}
#endif
