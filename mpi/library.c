#include "mpi/library.h"

#include "mpi/lookup.h"

#include <dlfcn.h>
#include <stdlib.h>

struct adv_library adv_mpi;

struct search {
    void *handle;
    bool complete;
};

static void *find_function(struct search *search, const char *name)
{
    void *address = adv_lookup_in(search->handle, name);

    if (!address)
        search->complete = false;
    return address;
}

/* A program that names a predefined handle may hold the variable itself, by a copy relocation;
 * the library's own is then unused. */
static void *find_global(struct search *search, const char *name)
{
    void *in_library = find_function(search, name);
    void *in_program = adv_lookup_in(RTLD_DEFAULT, name);

    return in_program ? in_program : in_library;
}

#define FIND_FUNCTION(name) \
    library->name = (__typeof__(library->name))find_function(&search, "PMPI_" #name);
#define FIND_GLOBAL(name) library->name = find_global(&search, #name);

bool adv_library_find(struct adv_library *library, const void *caller)
{
    void *init = adv_lookup("PMPI_Init", caller);
    struct search search = {init ? adv_lookup_object(init) : NULL, true};

    if (!search.handle)
        return false;
    ADV_MPI_FUNCTIONS(FIND_FUNCTION)
    ADV_MPI_GLOBALS(FIND_GLOBAL)
#ifdef ADV_MPI_REQUEST_ERROR_RAISER
    library->raise_request_error =
        (adv_request_error_raiser *)adv_lookup_in(search.handle, ADV_MPI_REQUEST_ERROR_RAISER);
#endif
    return search.complete;
}

bool adv_library_is_used_by(void *handle)
{
    return adv_lookup_in(handle, "PMPI_Barrier") == (void *)adv_mpi.Barrier;
}

bool adv_library_was_spawned(void)
{
    return getenv(ADV_MPI_SPAWN_VARIABLE) != NULL;
}

int adv_attribute_not_copied(MPI_Comm comm, int key, void *state, void *value, void *copy,
                             int *copied)
{
    (void)comm;
    (void)key;
    (void)state;
    (void)value;
    (void)copy;
    *copied = 0;
    return MPI_SUCCESS;
}
