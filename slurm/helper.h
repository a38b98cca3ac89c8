/* advmpi-slurm, the one program that links libslurm. That library exits on a bad slurm.conf, waits
 * long for a silent controller and is tied to one release of Slurm, so nothing else may depend on
 * it. The helper is missing from an installation that was built without Slurm.
 *
 *   describe JOB                    the fields of enum adv_helper_field
 *   fate JOB STEP RESTART CLUSTER   running or over, then the job's state; STEP is -1 for the job
 *   end JOB STEP                    no fields, once all of the step but its caller has ended
 *
 * An answer is its fields and then ADV_HELPER_DONE, each ended by a NUL. An unknown field is empty.
 */
#ifndef ADV_SLURM_HELPER_H
#define ADV_SLURM_HELPER_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/buffer.h"

#define ADV_HELPER_PROGRAM "advmpi-slurm"
#define ADV_HELPER_DONE "done"

/* Tells tasks that have failed too that they may exit. Any other process ignores it by default. */
#define ADV_HELPER_DISMISSAL SIGURG

enum adv_helper_field {
    ADV_HELPER_TIME_LIMIT_S,
    ADV_HELPER_ARRAY_JOB,
    ADV_HELPER_ARRAY_TASK,
    ADV_HELPER_NAME,
    ADV_HELPER_PARTITION,
    ADV_HELPER_NODES,
    ADV_HELPER_FIELDS,
};

/* One question. A zeroed struct is one that is closed. */
struct adv_helper {
    pid_t pid;
    int fd;
    struct adv_buffer answer;
};

/* By default the helper is looked for beside this executable. */
void adv_helper_locate(const char *path);

/* Starts the helper with these words, the last one NULL. It inherits the signal mask, and anyone
 * may reap it. If it cannot start, the question is closed. */
void adv_helper_ask(struct adv_helper *helper, const char *const *words);

/* Waits for the answer until deadline_ns on the monotonic clock. True, once, if it came whole:
 * fields then holds count interned texts. The question stays open only if time ran out. */
bool adv_helper_await(struct adv_helper *helper, int64_t deadline_ns, const char **fields,
                      size_t count);

/* Kills a helper that is still at work. */
void adv_helper_close(struct adv_helper *helper);

#endif
