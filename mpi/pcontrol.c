/* MPI_Pcontrol(0) pauses the collection and MPI_Pcontrol(1) resumes it. It is no row of calls.txt,
 * since it is variadic and is not counted. */
#include "mpi/pcontrol.h"

#include "mpi/ask.h"
#include "mpi/lookup.h"
#include "mpi/region.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <unistd.h>

__attribute__((visibility("default"))) int MPI_Pcontrol(int level, ...);

static bool changes_state(int level)
{
    return adv_region && !adv_region->pcontrol_ignored && (level == 0 || level == 1) &&
           (level == 0) != (adv_region->paused != 0);
}

void adv_pcontrol(int level)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    int saved_errno = errno;

    if (changes_state(level) && adv_region->rank_pid == getpid()) {
        pthread_mutex_lock(&lock);
        adv_ask(level ? ADV_REQUEST_RESUME : ADV_REQUEST_PAUSE);
        pthread_mutex_unlock(&lock);
    }
    errno = saved_errno;
}

int MPI_Pcontrol(int level, ...)
{
    static int (*_Atomic next)(int, ...);
    void *more[3];
    va_list args;

    /* Other tools take a region's name and the like. Reading too many only reads registers. */
    va_start(args, level);
    for (int i = 0; i < 3; i++)
        more[i] = va_arg(args, void *);
    va_end(args);
    adv_pcontrol(level);
    if (!next)
        next = (int (*)(int, ...))adv_lookup("MPI_Pcontrol", __builtin_return_address(0));
    return next ? next(level, more[0], more[1], more[2]) : 0;
}

/* The standard gives Fortran the level alone; MPICH adds ierror, and other tools a name. */
typedef void fortran_pcontrol(const int *level, void *second, void *third, void *fourth);

#define FORTRAN_PCONTROL(symbol) \
    __attribute__((visibility("default"))) fortran_pcontrol symbol; \
    void symbol(const int *level, void *second, void *third, void *fourth) \
    { \
        static fortran_pcontrol *_Atomic found; \
        fortran_pcontrol *next = found; \
\
        if (!next) \
            found = next = (fortran_pcontrol *)adv_lookup(#symbol, __builtin_return_address(0)); \
        adv_pcontrol(*level); \
        if (next) \
            next(level, second, third, fourth); \
    }

FORTRAN_PCONTROL(mpi_pcontrol)
FORTRAN_PCONTROL(mpi_pcontrol_)
FORTRAN_PCONTROL(mpi_pcontrol__)
FORTRAN_PCONTROL(MPI_PCONTROL)
FORTRAN_PCONTROL(mpi_pcontrol_f08_)
