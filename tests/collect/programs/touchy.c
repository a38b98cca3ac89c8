/* Things that a sampler inside the process, or one that stops it, could upset. Each mode ends with
 * status 0 only if it was undisturbed. */
#define _GNU_SOURCE
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

#define REQUIRE(condition) ((condition) ? (void)0 : (perror(#condition), exit(1)))

static volatile sig_atomic_t caught;

static void count(int number)
{
    (void)number;
    caught++;
}

static OUT_OF_LINE void *work(void *unused)
{
    burn(0.2);
    return unused;
}

static void *on_small_stacks(void *unused)
{
    static char memory[2][2048];
    stack_t stack = {.ss_sp = memory[1], .ss_size = sizeof memory[1]};
    stack_t seen;

    REQUIRE(sigaltstack(NULL, &seen) == 0 && seen.ss_flags == SS_DISABLE);
    /* A kernel that is strict about the size refuses this one. */
    if (sigaltstack(&stack, NULL) == 0)
        REQUIRE(sigaltstack(NULL, &seen) == 0 && seen.ss_sp == stack.ss_sp);
    work(NULL);
    for (size_t i = 0; i < sizeof memory; i++)
        REQUIRE(((volatile char *)memory)[i] == 0);
    return unused;
}

static void run_thread(void *(*routine)(void *), size_t stack_size)
{
    pthread_attr_t attributes;
    pthread_t thread;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    REQUIRE(pthread_create(&thread, &attributes, routine, NULL) == 0);
    pthread_join(thread, NULL);
}

static void shut_everything_out(void)
{
    sigset_t all;

    sigfillset(&all);
    for (int number = 1; number < NSIG; number++)
        signal(number, number % 2 ? SIG_IGN : SIG_DFL);
    sigprocmask(SIG_SETMASK, &all, NULL);
    for (int fd = 3; fd < 1024; fd++)
        close(fd);
    work(NULL);
    REQUIRE(sigtimedwait(&all, NULL, &(struct timespec){0}) < 0);
}

/* Only a running thread is stopped, so the naps are many and short: some begin just as it is. */
static void never_retry(void)
{
    int epoll = epoll_create1(0);
    struct epoll_event event;
    struct timespec nap = {0, 20000};
    sigset_t none;

    sigemptyset(&none);
    prctl(PR_SET_TIMERSLACK, 1);
    while (thread_cpu_s() < 0.3) {
        for (int i = 0; i < 200; i++)
            REQUIRE(sigtimedwait(&none, NULL, &nap) < 0 && errno == EAGAIN);
        REQUIRE(epoll_wait(epoll, &event, 1, 1) == 0);
        REQUIRE(nanosleep(&nap, NULL) == 0);
    }
}

static void signal_self(void)
{
    signal(SIGUSR1, count);
    for (int sent = 1; thread_cpu_s() < 0.3; sent++)
        REQUIRE(raise(SIGUSR1) == 0 && caught == sent);
}

static void stop_and_continue_child(void)
{
    pid_t child = fork();
    int status;

    if (child == 0) {
        for (;;)
            work(NULL);
    }
    for (int i = 0; i < 100; i++) {
        poll(NULL, 0, 3);
        kill(child, SIGSTOP);
        REQUIRE(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
        kill(child, SIGCONT);
        REQUIRE(waitpid(child, &status, WCONTINUED) == child && WIFCONTINUED(status));
    }
    kill(child, SIGTERM);
    REQUIRE(wait(&status) == child && WTERMSIG(status) == SIGTERM);
}

static void *idle(void *unused)
{
    return unused;
}

static int lines_of(const char *path)
{
    FILE *file = fopen(path, "r");
    int lines = 0;

    for (int c; file && (c = getc(file)) != EOF;)
        lines += c == '\n';
    return lines;
}

static void churn_threads(void)
{
    for (int i = 0; i < 5000; i++)
        run_thread(idle, 1 << 16);
    REQUIRE(lines_of("/proc/self/timers") < 10 && lines_of("/proc/self/maps") < 200);
}

/* glibc does both by signals of its own. */
static void set_uid_and_cancel(void)
{
    pthread_t busy;
    pthread_t asleep;

    pthread_create(&busy, NULL, work, NULL);
    pthread_create(&asleep, NULL, (void *(*)(void *))(void (*)(void))pause, NULL);
    for (int i = 0; i < 20; i++)
        REQUIRE(setuid(getuid()) == 0);
    REQUIRE(pthread_cancel(asleep) == 0 && pthread_join(asleep, NULL) == 0);
    pthread_join(busy, NULL);
}

static void exec_again(char *self, int times)
{
    char left[16];

    snprintf(left, sizeof left, "%d", times - 1);
    REQUIRE(times == 0 || execlp(self, self, "exec", left, (char *)NULL) == 0);
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";

    if (strcmp(mode, "small") == 0)
        run_thread(on_small_stacks, PTHREAD_STACK_MIN);
    else if (strcmp(mode, "shut") == 0)
        shut_everything_out();
    else if (strcmp(mode, "eintr") == 0)
        never_retry();
    else if (strcmp(mode, "signals") == 0)
        signal_self();
    else if (strcmp(mode, "jobs") == 0)
        stop_and_continue_child();
    else if (strcmp(mode, "churn") == 0)
        churn_threads();
    else if (strcmp(mode, "setuid") == 0)
        set_uid_and_cancel();
    else if (strcmp(mode, "exec") == 0)
        exec_again(argv[0], atoi(argv[2]));
    else
        run_thread(work, 1 << 20);
    return 0;
}
