#include "mpi/completion.h"

#include <errno.h>
#include <stdlib.h>

void adv_watch_copy_many(struct adv_watch *watch)
{
    int saved_errno = errno;
    size_t count = (size_t)watch->count;
    MPI_Request *handles = malloc(count * (sizeof(MPI_Request) + sizeof(MPI_Status)));

    errno = saved_errno;
    if (!handles) {
        watch->count = 0;
        adv_region->dropped_calls++;
        return;
    }
    for (int i = 0; i < watch->count; i++)
        handles[i] = adv_requests_handle(watch->requests, i);
    watch->handles = handles;
}

int adv_watch_raise_hidden(const struct adv_watch *watch, int rc, const MPI_Status *statuses,
                           const char *name)
{
    bool ours = statuses == watch->few_statuses ||
                (watch->count > ADV_WATCH_FEW &&
                 statuses == (const MPI_Status *)(watch->handles + watch->count));

    if (!ADV_WAITALL_HIDES_ERRORS || rc != MPI_SUCCESS || !ours)
        return rc;
    for (int i = 0; i < watch->count; i++) {
        if (statuses[i].MPI_ERROR == MPI_SUCCESS)
            continue;
        if (adv_mpi.raise_request_error)
            adv_mpi.raise_request_error(watch->count, (MPI_Request *)watch->requests.variables,
                                        name);
        return MPI_ERR_IN_STATUS;
    }
    return rc;
}

void adv_completed_one(struct adv_call *call, struct adv_watch *watch, int offset,
                       const MPI_Status *status)
{
    if (offset < 0 || offset >= watch->count || (watch->failed && status->MPI_ERROR != MPI_SUCCESS))
        return;
    adv_request_completed(call, watch->handles[offset], watch->made,
                          adv_requests_from(watch->requests, offset), status);
    watch->handles[offset] = MPI_REQUEST_NULL;
}

void adv_completed_any(struct adv_call *call, struct adv_watch *watch, int which,
                       const MPI_Status *status)
{
    if (which != MPI_UNDEFINED)
        adv_completed_one(call, watch, which - adv_binding_first_index(watch->binding), status);
}

void adv_completed_all(struct adv_call *call, struct adv_watch *watch, const MPI_Status *statuses)
{
    for (int i = 0; i < watch->count; i++)
        adv_completed_one(call, watch, i, &statuses[i]);
}

void adv_completed_some(struct adv_call *call, struct adv_watch *watch, int done, const int *which,
                        const MPI_Status *statuses)
{
    for (int i = 0; i < done; i++)
        adv_completed_any(call, watch, which[i], &statuses[i]);
}

/* MPI also frees the requests of operations that failed. */
static void forget_failed(struct adv_call *call, const struct adv_watch *watch)
{
    for (int i = 0; i < watch->count; i++) {
        struct adv_requests request = adv_requests_from(watch->requests, i);

        if (adv_request_is_null(request))
            adv_request_completed(call, watch->handles[i], watch->made, request, NULL);
    }
}

void adv_watch_clean_up(struct adv_call *call, struct adv_watch *watch)
{
    if (watch->failed)
        forget_failed(call, watch);
    if (watch->handles != watch->few_handles)
        free((void *)watch->handles);
}
