/* Holding one thread of the program still with ptrace, as briefly as possible.
 *
 * A thread is traced only from adv_tracee_stop to adv_tracee_resume. So signals, job control, forks
 * and exits need no relaying, a debugger can attach in between, and if we die the kernel resumes
 * it. The stop is asynchronous: it comes as SIGCHLD, and waitid reports it as CLD_TRAPPED. */
#ifndef ADV_COLLECT_TRACEE_H
#define ADV_COLLECT_TRACEE_H

#include "unwind/unwind.h"

/* Seizes the thread and asks it to stop. Returns -1 with errno set. */
int adv_tracee_stop(int32_t tid);

/* Of a stopped thread. The stack copy goes into buffer. */
bool adv_tracee_read(int32_t tid, struct adv_thread_state *state, uint8_t *buffer, size_t size);

/* Lets a stopped thread go, with the signal that it was about to get, and repeats a system call
 * that the stop made fail. status is waitid's si_status. Safe after a crash. */
void adv_tracee_resume(int32_t tid, int status);

/* Tries it all on a child of our own. Returns -1 with errno set. */
int adv_tracee_probe(void);

#endif
