/* Does things that profilers are known to disturb; the argument says which. */
#define _GNU_SOURCE
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/select.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../collect/programs/burn.h"

static atomic_int count;

static OUT_OF_LINE void work(void)
{
    burn(0.15);
}

static void *churn(void *unused)
{
    for (size_t size = 16; size < 1 << 20; size *= 4) {
        char *volatile block = malloc(size);
        block[0] = 1;
        free(block);
    }
    count++;
    return unused;
}

static cpu_set_t allowed;

/* To the first or the last CPU that the program was given. */
static void move_to_cpu(int last)
{
    int cpu = last ? CPU_SETSIZE - 1 : 0;
    cpu_set_t one;

    while (!CPU_ISSET(cpu, &allowed))
        cpu += last ? -1 : 1;
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    sched_setaffinity(0, sizeof one, &one);
}

static void *start_threads(void *last)
{
    pthread_t batch[20];

    move_to_cpu(last != NULL);
    for (int started = 0; started < 2500; started += 20) {
        for (int i = 0; i < 20; i++) {
            if (pthread_create(&batch[i], NULL, churn, NULL) != 0)
                exit(1);
        }
        for (int i = 0; i < 20; i++)
            pthread_join(batch[i], NULL);
    }
    return NULL;
}

static OUT_OF_LINE void work_elsewhere(void)
{
    burn(0.14);
}

/* Threads end on two CPUs at once, and then each CPU has work that must still be seen. */
static void threads(void)
{
    int first_free = dup(0);
    pthread_t other;

    close(first_free);
    sched_getaffinity(0, sizeof allowed, &allowed);
    pthread_create(&other, NULL, start_threads, &allowed);
    start_threads(NULL);
    pthread_join(other, NULL);
    printf("%d threads, %d descriptors leaked\n", count, dup(0) - first_free);
    work();
    move_to_cpu(1);
    work_elsewhere();
}

static void *stay_busy(void *unused)
{
    work();
    count++;
    return unused;
}

static void waits(void)
{
    int epoll = epoll_create1(0);
    int interrupted = 0;
    struct epoll_event event;
    pthread_t busy;

    pthread_create(&busy, NULL, stay_busy, NULL);
    while (!count) {
        burn(0.0005);
        interrupted += poll(NULL, 0, 1) < 0;
        interrupted += select(0, NULL, NULL, NULL, &(struct timeval){0, 200}) < 0;
        interrupted += epoll_wait(epoll, &event, 1, 1) < 0;
        interrupted += nanosleep(&(struct timespec){0, 200000}, NULL) < 0;
    }
    pthread_join(busy, NULL);
    printf("%d interrupted\n", interrupted);
}

/* Leaves less room than a signal frame needs. */
static void *fill_stack(void *unused)
{
    pthread_attr_t attributes;
    char *lowest;
    size_t size;

    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, (void **)&lowest, &size);
    thread_cpu_s(); /* binding a symbol takes stack too */
    volatile char filler[(char *)&size - lowest - 1024];
    filler[0] = 0;
    work();
    count += filler[0];
    return unused;
}

static void small_stack(void)
{
    pthread_attr_t attributes;
    pthread_t thread;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
    if (pthread_create(&thread, &attributes, fill_stack, NULL) != 0)
        exit(1);
    pthread_join(thread, NULL);
}

static void work_in_handler(int number)
{
    (void)number;
    work();
    KEEP_FRAME();
}

/* With room for one signal frame but not for two, above a guard page. */
static void alternate_stack(void)
{
    size_t size = (size_t)sysconf(_SC_MINSIGSTKSZ) + 1024;
    char *memory = mmap(NULL, 4096 + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);

    thread_cpu_s();
    if (mprotect(memory, 4096, PROT_NONE) < 0 ||
        sigaltstack(&(stack_t){.ss_sp = memory + 4096, .ss_size = size}, NULL) < 0)
        exit(1);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = work_in_handler, .sa_flags = SA_ONSTACK},
              NULL);
    raise(SIGUSR1);
    work();
}

static OUT_OF_LINE void descend(int depth) // NOLINT(misc-no-recursion)
{
    if (depth)
        descend(depth - 1);
    else
        work();
    KEEP_FRAME();
}

static void recursion(void)
{
    descend(100000);
}

static void on_tick(int number)
{
    (void)number;
    count++;
}

static void own_sigprof(void)
{
    signal(SIGPROF, on_tick);
    work();
    printf("%d ticks before the timer\n", count);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {0, 20000}}, NULL);
    work();
    printf("%d after it\n", count);
}

static void reset_handlers(void)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    work();
}

/* Whatever is written to a descriptor that was somebody else's shows in the file. */
static void close_descriptors(void)
{
    FILE *file;

    for (int fd = 3; fd < 1024; fd++)
        close(fd);
    file = tmpfile();
    for (int fd = 4; fd < 200; fd++)
        dup2(fileno(file), fd);
    work();
    printf("%ld stray bytes\n", (long)lseek(fileno(file), 0, SEEK_END));
}

static void empty_environment(void)
{
    execve("/proc/self/exe", (char *[]){"guest", "work", NULL}, (char *[]){NULL});
    exit(1);
}

static void children(void)
{
    size_t size = 64 << 20;
    char line[16] = "";
    int reaped = 0;
    FILE *pipe;

    if (mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANON | MAP_POPULATE, -1, 0) == MAP_FAILED)
        exit(1);
    for (int i = 0; i < 20; i++) {
        if (fork() == 0)
            _exit(0);
    }
    while (wait(NULL) > 0)
        reaped++;
    printf("%d children, then %s\n", reaped, strerrorname_np(errno));
    printf("system gave %d\n", WEXITSTATUS(system("exit 4"))); // NOLINT(cert-env33-c)
    pipe = popen("echo popen", "r");                           // NOLINT(cert-env33-c)
    if (fgets(line, sizeof line, pipe) && pclose(pipe) == 0)
        fputs(line, stdout);
    work();
}

static void signals(void)
{
    struct sigaction action;
    sigset_t mask;

    sigprocmask(SIG_BLOCK, NULL, &mask);
    for (int number = 1; number <= SIGCHLD; number++) {
        sigaction(number, NULL, &action);
        if (sigismember(&mask, number))
            printf("%s blocked\n", sigabbrev_np(number));
        if (action.sa_handler == SIG_IGN && number != SIGINT && number != SIGQUIT)
            printf("%s ignored\n", sigabbrev_np(number));
    }
    exit(3);
}

static void attributes(void)
{
    int subreaper = -1;

    prctl(PR_GET_CHILD_SUBREAPER, &subreaper);
    printf("subreaper %d, dumpable %d, no new privileges %d, children %d\n", subreaper,
           prctl(PR_GET_DUMPABLE), prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0),
           waitpid(-1, NULL, WNOHANG | __WALL) == 0);
}

int main(int argc, char **argv)
{
#define CASE(function) \
    { \
#function, function \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {
        CASE(work),
        CASE(threads),
        CASE(waits),
        CASE(small_stack),
        CASE(alternate_stack),
        CASE(recursion),
        CASE(own_sigprof),
        CASE(reset_handlers),
        CASE(close_descriptors),
        CASE(empty_environment),
        CASE(children),
        CASE(signals),
        CASE(attributes),
    };

    for (size_t i = 0; argc == 2 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(argv[1], cases[i].name) == 0) {
            cases[i].run();
            return 0;
        }
    }
    return 2;
}
