#include "mpi/fortran.h"

#include "mpi/lookup.h"
#include "mpi/region.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

struct adv_fortran_constants adv_fortran[ADV_BINDINGS];

/* A library of Fortran bindings, be it MPI's or a tool's, has the usual mangling as well. */
bool adv_fortran_is_namesake(const char *symbol, adv_code definition)
{
    char usual[64];
    Dl_info defined;
    Dl_info sibling;
    void *object;
    void *found;

    if (symbol[0] != 'm' || symbol[strlen(symbol) - 1] == '_')
        return false;
    snprintf(usual, sizeof usual, "%s_", symbol);
    object = adv_lookup_object((const void *)definition);
    found = object ? adv_lookup_in(object, usual) : NULL;
    return !found || !dladdr(found, &sibling) || !dladdr((const void *)definition, &defined) ||
           sibling.dli_fbase != defined.dli_fbase;
}

void *adv_fortran_variable(const char *symbol, const void *caller)
{
    void *global = adv_lookup_in(RTLD_DEFAULT, symbol);

    return global ? global : adv_lookup(symbol, caller);
}

/* The search is outside our lock: a constructor that calls MPI holds the loader's. */
bool adv_fortran_prepare(enum adv_binding binding, const void *caller)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static _Atomic bool prepared[ADV_BINDINGS];
    struct adv_fortran_constants found;

    if (prepared[binding])
        return true;
    found = adv_fortran_find_constants(binding, caller);
    if (!found.in_place || !found.status_ignore || !found.statuses_ignore) {
        adv_region_note("calls from Fortran are not counted: its MPI_IN_PLACE or "
                        "MPI_STATUS_IGNORE was not found");
        return false;
    }
    pthread_mutex_lock(&lock);
    if (!prepared[binding])
        adv_fortran[binding] = found;
    prepared[binding] = true;
    pthread_mutex_unlock(&lock);
    return true;
}
