#include "mpi/thread.h"

#include "mpi/region.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

_Thread_local struct adv_thread *adv_self __attribute__((tls_model("initial-exec")));

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct adv_thread *idle; /* left by threads that have ended */
static pthread_key_t at_thread_end;
static bool forked;

static void retire(void *state)
{
    struct adv_thread *thread = state;

    if (forked)
        return;
    adv_self = NULL;
    thread->frame = 0;
    thread->row->entry_ticks = 0;
    pthread_mutex_lock(&lock);
    thread->next_idle = idle;
    idle = thread;
    pthread_mutex_unlock(&lock);
}

/* The child shares the region with its parent, whose rows it must leave alone. */
static void stop_counting(void)
{
    forked = true;
    adv_self = NULL;
}

bool adv_threads_start(void)
{
    if (pthread_key_create(&at_thread_end, retire) == 0 &&
        pthread_atfork(NULL, NULL, stop_counting) == 0)
        return true;
    adv_region_note("the program has left no thread-specific key or fork handler to count with");
    return false;
}

bool adv_threads_forked(void)
{
    return forked;
}

static struct adv_thread *reuse_thread(void)
{
    struct adv_thread *thread;

    pthread_mutex_lock(&lock);
    thread = idle;
    if (thread)
        idle = thread->next_idle;
    pthread_mutex_unlock(&lock);
    return thread;
}

static struct adv_thread *new_thread(void)
{
    int32_t row = adv_region_take(&adv_region->thread_count, ADV_SHARED_THREADS);
    struct adv_thread *thread = row < 0 ? NULL : adv_guest_calloc(1, sizeof *thread);

    if (thread) {
        thread->number = (uint32_t)row;
        thread->row = &adv_region->threads[row];
        thread->random = adv_ticks();
    }
    return thread;
}

struct adv_thread *adv_thread_adopt(void)
{
    int saved_errno = errno;
    struct adv_thread *thread;

    if (forked)
        return NULL;
    thread = reuse_thread();
    if (!thread)
        thread = new_thread();
    if (!thread) {
        adv_region->dropped_calls++;
        return NULL;
    }
    thread->row->tid = (int32_t)syscall(SYS_gettid);
    thread->row->ready = 1;
    pthread_setspecific(at_thread_end, thread);
    adv_self = thread;
    errno = saved_errno;
    return thread;
}
