/* Open MPI's Fortran bindings, which all share one set of constants. */
#include "mpi/fortran.h"

#include <stdio.h>

/* Open MPI has only the mangling of the compiler that it was built with. */
static const void *find_common_block(const char *name, const char *capitals, const void *caller)
{
    const void *found = NULL;
    char symbol[64];

    for (int underscores = 2; !found && underscores >= 0; underscores--) {
        snprintf(symbol, sizeof symbol, "mpi_fortran_%s%.*s", name, underscores, "__");
        found = adv_fortran_variable(symbol, caller);
    }
    snprintf(symbol, sizeof symbol, "MPI_FORTRAN_%s", capitals);
    return found ? found : adv_fortran_variable(symbol, caller);
}

struct adv_fortran_constants adv_fortran_find_constants(enum adv_binding binding,
                                                        const void *caller)
{
    (void)binding;
    return (struct adv_fortran_constants){
        find_common_block("in_place", "IN_PLACE", caller),
        find_common_block("status_ignore", "STATUS_IGNORE", caller),
        find_common_block("statuses_ignore", "STATUSES_IGNORE", caller),
    };
}

int adv_binding_first_index(enum adv_binding binding)
{
    return binding != ADV_BINDING_C;
}
