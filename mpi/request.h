/* The operations behind the program's requests, from the call that makes one to the call that
 * completes or frees it, which may come from another thread. */
#ifndef ADV_MPI_REQUEST_H
#define ADV_MPI_REQUEST_H

#include "mpi/fortran.h"
#include "mpi/transfer.h"

/* One or more of the program's request variables, in either language. */
struct adv_requests {
    const void *variables;
    bool fortran;
};

#define ADV_REQUESTS(variables) ((struct adv_requests){variables, ADV_ARE_FORTRAN(variables)})

static inline struct adv_requests adv_requests_from(struct adv_requests all, int i)
{
    size_t size = all.fortran ? sizeof(MPI_Fint) : sizeof(MPI_Request);

    return (struct adv_requests){(const char *)all.variables + (size_t)i * size, all.fortran};
}

/* volatile keeps a short loop of these from becoming a string instruction, which starts slowly. */
static inline MPI_Request adv_requests_handle(struct adv_requests all, int i)
{
    if (all.fortran)
        return ADV_F2C(Request, ((const volatile MPI_Fint *)all.variables)[i]);
    return ((const volatile MPI_Request *)all.variables)[i];
}

static inline bool adv_request_is_null(struct adv_requests request)
{
    if (request.fortran)
        return *(const MPI_Fint *)request.variables == ADV_FORTRAN_REQUEST_NULL;
    return *(const MPI_Request *)request.variables == MPI_REQUEST_NULL;
}

/* How many requests have been made. MPI may give a handle to another thread's new request before
 * the call that completed the old one has returned, so a request is known by its handle and the
 * value that this had before that call. */
extern _Atomic uint64_t adv_requests_made __attribute__((visibility("hidden")));

/* Says that MPI lets only one thread in at a time, so that requests need no lock. */
void adv_requests_are_serial(void);

/* A non-blocking call has begun transfer. */
void adv_request_begun(struct adv_call *call, const struct adv_transfer *transfer,
                       struct adv_requests request);

/* A persistent request has been made, which moves transfer each time that it is started. */
void adv_request_prepared(struct adv_call *call, const struct adv_transfer *transfer,
                          struct adv_requests request);

void adv_requests_start(struct adv_call *call, int count, struct adv_requests requests);

/* The call has completed the request that variable held as handle; status is NULL if the operation
 * failed. Credits what arrived to the site that started it, and its size to the call. */
void adv_request_completed(struct adv_call *call, MPI_Request handle, uint64_t made,
                           struct adv_requests variable, const MPI_Status *status);

/* Before MPI_Request_free. A receive that is still pending then is never credited. */
void adv_request_freeing(struct adv_call *call, struct adv_requests request);

#endif
