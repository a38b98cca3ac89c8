/* Gives the program each signal once, as if we were not in between.
 *
 * Launchers and terminals signal the program as well as us, while kill may reach us alone, and
 * siginfo does not tell which. A witness, an idle process beside the program, does: a signal that
 * it did not get is passed on. */
#ifndef ADV_COLLECT_SIGNALS_H
#define ADV_COLLECT_SIGNALS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

struct adv_signals {
    int fd; /* readable when a signal has come, also SIGCHLD */
    int witness_fd;
    pid_t witness;
    sigset_t inherited_mask;
    struct sigaction inherited_child_action;
    struct {
        int unmatched; /* how many more we got than the witness; may be negative */
        int64_t since_ns;
    } by_number[NSIG];
};

/* From here on signals wait in fd, except those of job control and our own faults. */
int adv_signals_open(struct adv_signals *signals, struct adv_error *err);

/* Puts back what the process inherited, for an exec. */
void adv_signals_restore(const struct adv_signals *signals);

/* Takes the signals that have come, and passes on to pid those whose time is up. Returns true if
 * some are still waiting for the witness. Allocates nothing. */
bool adv_signals_relay(struct adv_signals *signals, pid_t pid);

/* Ends the witness. Signals stay blocked. */
void adv_signals_close(struct adv_signals *signals);

#endif
