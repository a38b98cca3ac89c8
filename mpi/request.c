#include "mpi/request.h"

#include <errno.h>
#include <pthread.h>

/* Operations that share a handle belong to threads that are just returning from MPI, or were
 * completed where we do not see it (in a callback, through PMPI). This bounds the second kind. */
enum { MOST_PER_HANDLE = 64 };

struct operation {
    struct operation *older;
    uint64_t made;
    struct adv_transfer transfer;
    struct adv_place *origin; /* where it was started; NULL while it is inactive */
    bool persistent;
};

/* MPI recycles its handles, so there are about as many as requests were ever pending at once. */
struct handle {
    struct operation *newest;
};

_Atomic uint64_t adv_requests_made;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static bool serial;
static struct adv_index handles;
static struct operation *spare;

void adv_requests_are_serial(void)
{
    serial = true;
}

static void lock(void)
{
    if (!serial)
        pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    if (!serial)
        pthread_mutex_unlock(&mutex);
}

/* The link to the operation that request stood for when `made` requests had been made, or NULL. */
static struct operation **find(MPI_Request request, uint64_t made)
{
    struct handle *handle = adv_index_find(&handles, (uintptr_t)request);

    if (!handle)
        return NULL;
    for (struct operation **link = &handle->newest; *link; link = &(*link)->older)
        if ((*link)->made <= made)
            return link;
    return NULL;
}

static void forget(struct operation **link)
{
    struct operation *operation = *link;

    *link = operation->older;
    operation->older = spare;
    spare = operation;
}

static struct handle *handle_of(MPI_Request request)
{
    struct handle *handle = adv_index_find(&handles, (uintptr_t)request);

    if (!handle && adv_index_reserve(&handles)) {
        handle = adv_guest_calloc(1, sizeof *handle);
        if (handle)
            adv_index_add(&handles, (uintptr_t)request, handle);
    }
    return handle;
}

static void forget_stale(struct handle *handle)
{
    struct operation **link = &handle->newest;

    for (int kept = serial ? 0 : MOST_PER_HANDLE; *link && kept > 0; kept--)
        link = &(*link)->older;
    while (*link)
        forget(link);
}

static struct operation *new_operation(MPI_Request request)
{
    struct handle *handle = handle_of(request);
    struct operation *operation;

    if (!handle)
        return NULL;
    forget_stale(handle);
    operation = spare ? spare : adv_guest_calloc(1, sizeof *operation);
    if (!operation)
        return NULL;
    spare = operation->older;
    operation->older = handle->newest;
    handle->newest = operation;
    operation->made = atomic_load_explicit(&adv_requests_made, memory_order_relaxed) + 1;
    atomic_store_explicit(&adv_requests_made, operation->made, memory_order_relaxed);
    return operation;
}

/* origin is NULL for a persistent request. */
static void remember(MPI_Request request, const struct adv_transfer *transfer,
                     struct adv_place *origin)
{
    struct operation *operation;

    lock();
    operation = new_operation(request);
    if (operation) {
        operation->transfer = *transfer;
        operation->origin = origin;
        operation->persistent = !origin;
    } else {
        adv_region->dropped_calls++;
    }
    unlock();
}

static struct adv_cached_send *cached_send(const struct adv_call *call, const void *variable)
{
    return &call->thread->sends[(uintptr_t)variable / sizeof(MPI_Fint) % ADV_CACHED_SENDS];
}

void adv_request_begun(struct adv_call *call, const struct adv_transfer *transfer,
                       struct adv_requests request)
{
    MPI_Request handle = adv_requests_handle(request, 0);

    adv_transfer_count(call, transfer);
    if (!ADV_REQUEST_IS_SHARED(handle))
        remember(handle, transfer, call->place);
    else
        *cached_send(call, request.variables) =
            (struct adv_cached_send){request.variables, transfer->sent};
}

void adv_request_prepared(struct adv_call *call, const struct adv_transfer *transfer,
                          struct adv_requests request)
{
    MPI_Request handle = adv_requests_handle(request, 0);

    (void)call;
    if (!ADV_REQUEST_IS_SHARED(handle))
        remember(handle, transfer, NULL);
}

void adv_requests_start(struct adv_call *call, int count, struct adv_requests requests)
{
    lock();
    for (int i = 0; i < count; i++) {
        struct operation **link = find(adv_requests_handle(requests, i), UINT64_MAX);

        if (link && (*link)->persistent) {
            (*link)->origin = call->place;
            adv_transfer_count(call, &(*link)->transfer);
        }
    }
    unlock();
}

/* Into this thread's own row for the site, since a row has one writer. */
static void credit_arrival(struct adv_thread *thread, struct adv_place *origin, uint64_t bytes)
{
    struct adv_place *place = origin->thread == thread ? origin : adv_place_at(thread, origin->key);
    struct adv_shared_counter *counter = place ? adv_place_counter(place, bytes) : NULL;

    if (counter)
        counter->bytes_received += bytes;
}

static void settle(struct adv_call *call, const struct operation *operation,
                   const MPI_Status *status)
{
    struct adv_transfer transfer = operation->transfer;

    if (transfer.arrival != ADV_ARRIVAL_KNOWN) {
        adv_transfer_arrived(&transfer, status);
        if (transfer.received)
            credit_arrival(call->thread, operation->origin, transfer.received);
    }
    call->size += adv_transfer_size(&transfer);
}

void adv_request_completed(struct adv_call *call, MPI_Request handle, uint64_t made,
                           struct adv_requests variable, const MPI_Status *status)
{
    struct operation **link;

    if (handle == MPI_REQUEST_NULL)
        return;
    if (ADV_REQUEST_IS_SHARED(handle)) {
        struct adv_cached_send *send = cached_send(call, variable.variables);

        if (send->variable == variable.variables) {
            call->size += send->size;
            send->variable = NULL;
        }
        return;
    }
    lock();
    link = find(handle, made);
    if (link) {
        if ((*link)->origin && status)
            settle(call, *link, status);
        (*link)->origin = NULL;
        if (adv_request_is_null(variable))
            forget(link);
    }
    unlock();
}

void adv_request_freeing(struct adv_call *call, struct adv_requests request)
{
    int saved_errno = errno;
    struct operation freed = {0};
    struct operation **link;
    MPI_Request handle;
    MPI_Status status;
    int complete = 0;

    if (!request.variables)
        return;
    handle = adv_requests_handle(request, 0);
    lock();
    link = find(handle, UINT64_MAX);
    if (link) {
        freed = **link;
        forget(link);
    }
    unlock();
    if (freed.origin && freed.transfer.arrival != ADV_ARRIVAL_KNOWN &&
        adv_mpi.Request_get_status(handle, &complete, &status) == MPI_SUCCESS && complete)
        settle(call, &freed, &status);
    errno = saved_errno;
}
