/* Which task of which launch this process is, as its launcher's environment tells. */
#ifndef ADV_SLURM_TASK_H
#define ADV_SLURM_TASK_H

#include <stdbool.h>
#include <stdint.h>

/* The batch, extern and interactive steps have numbers above this. */
#define ADV_MAX_NORMAL_STEP 0xfffffff0

enum adv_launcher {
    ADV_LAUNCHER_NONE, /* also in a batch script, whatever SLURM_NTASKS says */
    ADV_LAUNCHER_SRUN,
    ADV_LAUNCHER_OTHER, /* mpirun or mpiexec, inside a Slurm job or not */
};

struct adv_task {
    enum adv_launcher launcher;
    int64_t rank;
    int64_t size;       /* -1 if the launcher does not say */
    int64_t local_rank; /* on this node; -1 if unknown */
    int64_t local_size;
    /* Equal for the tasks of one launch and for no others; fit for a file name. Interned. */
    const char *launch;
    const char *host; /* without slashes. Interned. */
};

void adv_task_identify(struct adv_task *task);

static inline bool adv_task_is_alone(const struct adv_task *task)
{
    return task->size == 1;
}

/* The value of an environment variable that holds a number from 0 up, else -1. */
int64_t adv_task_number(const char *variable);

#endif
