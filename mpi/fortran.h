/* What it takes to read a Fortran call's arguments. They go on to MPI as they came, except that we
 * supply an ierror or a status where the program does without. */
#ifndef ADV_MPI_FORTRAN_H
#define ADV_MPI_FORTRAN_H

#include "mpi/bind.h"
#include "mpi/library.h"

/* Fortran's special arguments are variables, known by their addresses. */
struct adv_fortran_constants {
    const void *in_place;
    const void *status_ignore;
    const void *statuses_ignore;
};

/* A binding's entry is filled before any of its wrappers runs. */
extern struct adv_fortran_constants adv_fortran[ADV_BINDINGS] __attribute__((visibility("hidden")));

/* Whether an array of handles holds Fortran's. Where C's are the same integers, it may say so. */
#define ADV_ARE_FORTRAN(handles) _Generic(*(handles), MPI_Fint : true, default : false)

/* Whether definition is not MPI's, but some C function that happens to be called mpi_init, say. */
bool adv_fortran_is_namesake(const char *symbol, adv_code definition);

/* Fills adv_fortran[binding]. False, with a note, if the binding's calls cannot be understood. */
bool adv_fortran_prepare(enum adv_binding binding, const void *caller);

/* The address of a variable that the program may define as well as MPI, or NULL. */
void *adv_fortran_variable(const char *symbol, const void *caller);

/* These two are each kind of MPI's own. What cannot be found is NULL. */
struct adv_fortran_constants adv_fortran_find_constants(enum adv_binding binding,
                                                        const void *caller);
/* What MPI_Waitany and its kin call the first request. */
int adv_binding_first_index(enum adv_binding binding);

/* MPI_IN_PLACE if that is what the argument means, else its address. */
static inline const void *adv_fortran_buffer(enum adv_binding binding, const void *argument)
{
    if (ADV_F08_PASSES_DESCRIPTORS && binding == ADV_BINDING_F08)
        argument = *(const void *const *)argument;
    return argument == adv_fortran[binding].in_place ? MPI_IN_PLACE : argument;
}

#endif
