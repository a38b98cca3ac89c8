/* What a task does about trouble that the other tasks of its launch may or may not share. */
#ifndef ADV_COLLECT_TROUBLE_H
#define ADV_COLLECT_TROUBLE_H

#include "base/error.h"
#include "slurm/task.h"

/* For a task that cannot go on. Prints the message, once for the launch if all tasks have it, and
 * sees to it that the others are not left waiting in MPI_Init. The caller then exits. */
void adv_trouble_end_launch(const struct adv_task *task, const char *message);

/* Prints a warning, unless another task of the launch on this node has printed one on the topic
 * and is still there. */
void adv_trouble_warn(const struct adv_task *task, const char *topic, const char *format, ...)
    ADV_PRINTF(3);

/* Call it before an exec, so that the node's other tasks have time to see our warnings. */
void adv_trouble_linger(const struct adv_task *task);

#endif
