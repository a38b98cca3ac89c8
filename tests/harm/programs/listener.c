/* Prints the name of each signal that it gets, and obeys lines on its standard input. */
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void say(const char *text)
{
    char line[32];
    char *end = stpcpy(stpcpy(line, text), "\n");

    if (write(STDOUT_FILENO, line, (size_t)(end - line)) < 0)
        _exit(1);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)context;
    if (info->si_code == SI_QUEUE)
        say(info->si_value.sival_int == 42 ? "value 42" : "another value");
    else
        say(sigabbrev_np(number));
}

/* Outside the foreground group the terminal cannot be read, so only signals remain. */
static _Noreturn void leave_group(void)
{
    setpgid(0, 0);
    say("done");
    for (;;)
        pause();
}

int main(void)
{
    static const int heard[] = {SIGINT, SIGTERM, SIGUSR1, SIGUSR2};
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    char line[32];

    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < sizeof heard / sizeof *heard; i++)
        sigaction(heard[i], &action, NULL);
    printf("%d\n", getpid());
    fflush(stdout);
    while (fgets(line, sizeof line, stdin) && strcmp(line, "quit\n") != 0) {
        if (strcmp(line, "group\n") == 0)
            kill(0, SIGUSR1);
        else if (strcmp(line, "parent\n") == 0)
            kill(getppid(), SIGUSR1);
        else if (strcmp(line, "leave\n") == 0)
            leave_group();
        else if (strcmp(line, "default\n") == 0)
            signal(SIGINT, SIG_DFL);
        say("done");
    }
    return 7;
}
