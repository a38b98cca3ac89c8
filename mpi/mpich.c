/* MPICH's Fortran bindings. */
#include "mpi/fortran.h"
#include "mpi/lookup.h"

#include <errno.h>
#include <stddef.h>

static const void *pointee(const char *symbol, const void *caller)
{
    const void *const *pointer = (const void *const *)adv_fortran_variable(symbol, caller);

    return pointer ? *pointer : NULL;
}

struct adv_fortran_constants adv_fortran_find_constants(enum adv_binding binding,
                                                        const void *caller)
{
    void (*set_pointers)(void);

    if (binding == ADV_BINDING_F08)
        return (struct adv_fortran_constants){
            adv_fortran_variable("MPIR_F08_MPI_IN_PLACE", caller),
            adv_fortran_variable("MPIR_F08_MPI_STATUS_IGNORE_OBJ", caller),
            adv_fortran_variable("MPIR_F08_MPI_STATUSES_IGNORE_OBJ", caller),
        };
    /* MPICH calls this inside the first call that needs a constant, which is too late for us. */
    set_pointers = (void (*)(void))adv_lookup("mpirinitf_", caller);
    if (set_pointers)
        set_pointers();
    return (struct adv_fortran_constants){
        pointee("MPIR_F_MPI_IN_PLACE", caller),
        pointee("MPI_F_STATUS_IGNORE", caller),
        pointee("MPI_F_STATUSES_IGNORE", caller),
    };
}

static int query_nothing(void *state, MPI_Status *status)
{
    (void)state;
    (void)status;
    return MPI_SUCCESS;
}

static int free_nothing(void *state)
{
    return query_nothing(state, NULL);
}

static int cancel_nothing(void *state, int complete)
{
    (void)complete;
    return free_nothing(state);
}

/* Has mpi_f08 wait for a single request, to see what it calls it. */
static int probe_first_index(void)
{
    typedef void waiter(const int *, MPI_Request *, int *, MPI_Status *, int *);
    const void *mpi = (const void *)adv_mpi.Barrier;
    __typeof__(PMPI_Grequest_start) *start = adv_lookup("PMPI_Grequest_start", mpi);
    __typeof__(PMPI_Grequest_complete) *complete = adv_lookup("PMPI_Grequest_complete", mpi);
    waiter *wait_any = adv_lookup("pmpir_waitany_f08_", mpi);
    MPI_Request request;
    MPI_Status status;
    int which = 1;

    if (!wait_any)
        wait_any = adv_lookup("pmpi_waitany_f08_", mpi);
    if (start && complete && wait_any &&
        start(query_nothing, free_nothing, cancel_nothing, NULL, &request) == MPI_SUCCESS) {
        complete(request);
        wait_any(&(int){1}, &request, &which, &status, NULL);
    }
    return which;
}

/* The standard says 1 for Fortran, but MPICH 4.0's mpi_f08 hands on C's indices. */
int adv_binding_first_index(enum adv_binding binding)
{
    static _Atomic int f08 = -1;

    if (binding != ADV_BINDING_F08)
        return binding != ADV_BINDING_C;
    if (f08 < 0) {
        int saved_errno = errno;

        f08 = probe_first_index();
        errno = saved_errno;
    }
    return f08;
}
