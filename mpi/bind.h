/* Decides, at the first call of each exported MPI function, where its stub leads: to our wrapper,
 * or straight on to MPI when this process is not to be counted. Nothing runs at load time. */
#ifndef ADV_MPI_BIND_H
#define ADV_MPI_BIND_H

#include "profile/shared.h"

typedef void (*adv_code)(void);

enum adv_binding { ADV_BINDING_C, ADV_BINDING_FORTRAN, ADV_BINDING_F08, ADV_BINDINGS };

/* An exported symbol. The manglings of one Fortran name share a wrapper. */
struct adv_function {
    const char *symbol;
    const char *name; /* of the call, in C */
    enum adv_family family;
    enum adv_binding binding;
    unsigned link; /* the one whose `next` the wrapper calls */
    adv_code wrapper;
};

struct adv_link {
    _Atomic adv_code entry; /* where the stub jumps */
    _Atomic adv_code next;  /* what the wrapper calls */
};

/* Generated, and indexed by the function's number. */
extern const struct adv_function adv_functions[];
extern struct adv_link adv_links[] __attribute__((visibility("hidden")));

/* Sets the function's link and returns its entry. caller is the call's return address. */
adv_code adv_bind(unsigned number, const void *caller);

/* Where a C wrapper sends a call that it does not count: to `next`, or past any other tool to MPI
 * itself if the call is our writer's. */
adv_code adv_bind_uncounted(unsigned number);

#endif
