/* The operations behind the program's requests, from the call that makes one to the call that
 * completes or frees it, which may come from another thread. */
#ifndef ADV_MPI_REQUEST_H
#define ADV_MPI_REQUEST_H

#include "mpi/transfer.h"

/* How many requests have been made. MPI may give a handle to another thread's new request before
 * the call that completed the old one has returned, so a request is known by its handle and the
 * value that this had before that call. */
extern _Atomic uint64_t adv_requests_made __attribute__((visibility("hidden")));

/* Says that MPI lets only one thread in at a time, so that requests need no lock. */
void adv_requests_are_serial(void);

/* A non-blocking call has begun transfer. */
void adv_request_begun(struct adv_call *call, const struct adv_transfer *transfer,
                       const MPI_Request *request);

/* A persistent request has been made, which moves transfer each time that it is started. */
void adv_request_prepared(struct adv_call *call, const struct adv_transfer *transfer,
                          const MPI_Request *request);

void adv_requests_start(struct adv_call *call, int count, const MPI_Request *requests);

/* The call has completed the request that variable held as handle; status is NULL if the operation
 * failed. Credits what arrived to the site that started it, and its size to the call. */
void adv_request_completed(struct adv_call *call, MPI_Request handle, uint64_t made,
                           const MPI_Request *variable, const MPI_Status *status);

/* Before MPI_Request_free. A receive that is still pending then is never credited. */
void adv_request_freeing(struct adv_call *call, const MPI_Request *request);

#endif
