/* What the layer knows of Open MPI beyond the standard. */
#ifndef ADV_MPI_OPENMPI_H
#define ADV_MPI_OPENMPI_H

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

#define ADV_MPI_KIND "Open MPI"

/* Set in the processes that MPI_Comm_spawn starts. */
#define ADV_MPI_SPAWN_VARIABLE "OMPI_PARENT_PORT"

/* Predefined handles are the addresses of variables, to which we cannot link. */
#define ADV_MPI_GLOBALS(X) \
    X(ompi_mpi_comm_world) \
    X(ompi_mpi_comm_self) \
    X(ompi_mpi_comm_null) \
    X(ompi_mpi_errors_return) \
    X(ompi_mpi_int) \
    X(ompi_mpi_datatype_null) \
    X(ompi_mpi_op_min) \
    X(ompi_mpi_op_no_op) \
    X(ompi_request_null) \
    X(ompi_request_empty)

#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global) ((type)adv_mpi.global)

/* The one handle that all operations get which were complete as soon as they began. */
#define ADV_REQUEST_SHARED ((MPI_Request)adv_mpi.ompi_request_empty)

/* How a wait ends when requests have failed: frees those, and calls the first one's handler. */
#define ADV_MPI_REQUEST_ERROR_RAISER "ompi_errhandler_request_invoke"
typedef int adv_request_error_raiser(int count, MPI_Request *requests, const char *call);

/* MPI_Get_elements_x and MPI_Test_cancelled read these fields, at several times the cost. */
static inline uint64_t adv_status_bytes(const MPI_Status *status)
{
    return status->_ucount;
}

static inline bool adv_status_cancelled(const MPI_Status *status)
{
    return status->_cancelled != 0;
}

/* The program's status, or else own. Some MPI-IO calls leave a status as they found it. */
static inline MPI_Status *adv_status_or_own(MPI_Status *status, MPI_Status *own)
{
    own->_ucount = 0;
    return status == MPI_STATUS_IGNORE ? own : status;
}

#endif
