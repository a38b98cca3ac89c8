/* The starts and ends of the process and its threads. */
#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

#include "agent/guest.h"
#include "agent/objects.h"
#include "agent/ring.h"
#include "agent/timer.h"

/* A stack without a limit is taken to have this much. */
#define USUAL_STACK_BYTES (8u << 20)

#define LAUNCHES 64

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
extern void *__libc_stack_end;

struct launch {
    void *(*routine)(void *);
    thrd_start_t c11_routine;
    void *argument;
    size_t stack_size;
    int32_t parent_tid;
};

/* A thread that calls free gets an arena of 64 MiB, so the heap is only the reserve. */
static struct launch launches[LAUNCHES];
static atomic_bool launch_taken[LAUNCHES];

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t ending;
static pid_t own_pid; /* 0 if the agent is idle; not that of a vfork child */
static atomic_bool had_threads;
static ADV_PER_THREAD int32_t own_tid;

static void report_start(int32_t parent_tid)
{
    struct adv_ring_event *event = adv_ring_new_event(ADV_RING_START);

    own_tid = (int32_t)syscall(SYS_gettid);
    if (!event)
        return;
    event->header.parent_tid = parent_tid;
    adv_ring_send_event(event);
}

static void report_end(void)
{
    struct adv_ring_event *event = adv_ring_new_event(ADV_RING_END);

    if (!event)
        return;
    event->header.cpu_ns = adv_ring_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    adv_ring_send_event(event);
}

static void end_thread(void *unused)
{
    (void)unused;
    adv_timer_stop();
    report_end();
}

static void after_fork(void)
{
    int saved_errno = errno;

    own_pid = getpid();
    report_start(own_tid);
    adv_objects_forked(had_threads);
    adv_timer_restart();
    errno = saved_errno;
}

static void start_process(void)
{
    struct rlimit stack = {0};

    if (!adv_ring_attach() || pthread_key_create(&ending, end_thread) != 0)
        return;
    own_pid = getpid();
    own_tid = (int32_t)syscall(SYS_gettid);
    pthread_setspecific(ending, &ending);
    pthread_atfork(NULL, NULL, after_fork);
    adv_objects_start();
    adv_timer_install();
    getrlimit(RLIMIT_STACK, &stack);
    adv_timer_start((uintptr_t)__libc_stack_end,
                    stack.rlim_cur < USUAL_STACK_BYTES ? stack.rlim_cur : USUAL_STACK_BYTES);
}

__attribute__((constructor)) static void start_once(void)
{
    int saved_errno = errno;

    pthread_once(&once, start_process);
    errno = saved_errno;
}

/* Other libraries' destructors may still run, so the timer stays. */
__attribute__((destructor)) static void end_process(void)
{
    if (own_pid != getpid())
        return;
    adv_objects_report();
    report_end();
}

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
ADV_INTERPOSER void _exit(int status)
{
    if (own_pid == getpid())
        report_end();
    for (;;)
        syscall(SYS_exit_group, status);
}

/* NULL if the thread is to start without us. */
static struct launch *new_launch(struct launch plan, const pthread_attr_t *attributes)
{
    struct launch *launch = NULL;
    pthread_attr_t defaults;

    start_once();
    if (!own_pid)
        return NULL;
    had_threads = true;
    pthread_attr_init(&defaults);
    pthread_attr_getstacksize(attributes ? attributes : &defaults, &plan.stack_size);
    pthread_attr_destroy(&defaults);
    plan.parent_tid = own_tid;
    for (int i = 0; i < LAUNCHES && !launch; i++)
        launch = atomic_exchange(&launch_taken[i], true) ? NULL : &launches[i];
    if (launch || (launch = malloc(sizeof *launch)))
        *launch = plan;
    return launch;
}

static void free_launch(struct launch *launch)
{
    size_t slot = ((uintptr_t)launch - (uintptr_t)launches) / sizeof *launch;

    if (slot < LAUNCHES)
        launch_taken[slot] = false;
    else
        free(launch); // NOLINT(clang-analyzer-unix.Malloc): not one of launches
}

static struct launch start_thread(struct launch *launch)
{
    struct launch plan = *launch;
    int saved_errno = errno;

    free_launch(launch);
    report_start(plan.parent_tid);
    /* glibc keeps a thread's descriptor at the top of its stack. */
    if (pthread_setspecific(ending, &ending) == 0)
        adv_timer_start((uintptr_t)pthread_self(), plan.stack_size);
    errno = saved_errno;
    return plan;
}

static void *run_thread(void *launch)
{
    struct launch plan = start_thread(launch);

    return plan.routine(plan.argument);
}

static int run_c11_thread(void *launch)
{
    struct launch plan = start_thread(launch);

    return plan.c11_routine(plan.argument);
}

static int finish_launch(struct launch *launch, int rc)
{
    if (rc != 0)
        free_launch(launch);
    adv_timer_install();
    return rc;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
ADV_INTERPOSER int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                                  void *(*routine)(void *), void *argument)
{
    __typeof__(&pthread_create) create = ADV_NEXT(pthread_create);
    struct launch *launch =
        new_launch((struct launch){.routine = routine, .argument = argument}, attributes);

    return launch ? finish_launch(launch, create(thread, attributes, run_thread, launch))
                  : create(thread, attributes, routine, argument);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
ADV_INTERPOSER int thrd_create(thrd_t *thread, thrd_start_t routine, void *argument)
{
    __typeof__(&thrd_create) create = ADV_NEXT(thrd_create);
    struct launch *launch =
        new_launch((struct launch){.c11_routine = routine, .argument = argument}, NULL);

    return launch ? finish_launch(launch, create(thread, run_c11_thread, launch))
                  : create(thread, routine, argument);
}
