#include "collect/signals.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"

/* Slurm signals a step's processes one after another, and the witness needs a CPU to answer. */
#define WITNESS_PATIENCE_NS (200 * ADV_MS)

static void relayed_signals(sigset_t *set)
{
    static const int others[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT};

    sigfillset(set);
    for (size_t i = 0; i < ADV_LENGTH(others); i++)
        sigdelset(set, others[i]);
}

static _Noreturn void run_witness(pid_t parent, int report, const sigset_t *set)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Under our name, killall advmpi would look as if it had reached the program too. */
    prctl(PR_SET_NAME, "signal-witness");
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        close(fd);
    while (getppid() == parent) {
        int number = sigwaitinfo(set, NULL);
        if (number > 0 && write(report, &number, sizeof number) < 0)
            break;
    }
    _exit(0);
}

int adv_signals_open(struct adv_signals *signals, struct adv_error *err)
{
    pid_t self = getpid();
    int report[2];
    sigset_t set;

    *signals = (struct adv_signals){.witness = -1};
    relayed_signals(&set);
    sigprocmask(SIG_BLOCK, &set, &signals->inherited_mask);
    /* With SIGCHLD ignored, the program's status would be thrown away. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL},
              &signals->inherited_child_action);
    signals->fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    if (signals->fd < 0 || pipe2(report, O_CLOEXEC | O_NONBLOCK) < 0 ||
        (signals->witness = fork()) < 0)
        return adv_error_errno(err, "cannot watch for signals");
    if (signals->witness == 0)
        run_witness(self, report[1], &set);
    close(report[1]);
    signals->witness_fd = report[0];
    return 0;
}

void adv_signals_restore(const struct adv_signals *signals)
{
    sigaction(SIGCHLD, &signals->inherited_child_action, NULL);
    sigprocmask(SIG_SETMASK, &signals->inherited_mask, NULL);
}

static void tally(struct adv_signals *signals, int number, int change)
{
    if (number <= 0 || number >= NSIG || number == SIGCHLD)
        return;
    signals->by_number[number].unmatched += change;
    signals->by_number[number].since_ns = adv_clock_ns();
}

bool adv_signals_relay(struct adv_signals *signals, pid_t pid)
{
    struct signalfd_siginfo info;
    int64_t now_ns = adv_clock_ns();
    bool waiting = false;
    int number;

    while (read(signals->fd, &info, sizeof info) == sizeof info) {
        /* SIGPIPE and SIGXFSZ from our own writes, and what the program sends to its parent. */
        if (info.ssi_pid != (uint32_t)getpid() && info.ssi_pid != (uint32_t)pid)
            tally(signals, (int)info.ssi_signo, 1);
    }
    while (read(signals->witness_fd, &number, sizeof number) == sizeof number)
        tally(signals, number, -1);
    for (number = 1; number < NSIG; number++) {
        int *unmatched = &signals->by_number[number].unmatched;
        if (*unmatched && now_ns - signals->by_number[number].since_ns < WITNESS_PATIENCE_NS) {
            waiting = true;
            continue;
        }
        for (; *unmatched > 0; --*unmatched)
            kill(pid, number);
        *unmatched = 0;
    }
    return waiting;
}

void adv_signals_close(struct adv_signals *signals)
{
    /* Only while it is unreaped is the number surely still the witness's. */
    if (signals->witness > 0 && waitpid(signals->witness, NULL, WNOHANG) == 0) {
        kill(signals->witness, SIGKILL);
        waitpid(signals->witness, NULL, 0);
    }
    signals->witness = -1;
}
