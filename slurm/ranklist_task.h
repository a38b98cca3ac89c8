/* What a rank list means for this task of this launch. */
#ifndef ADV_SLURM_RANKLIST_TASK_H
#define ADV_SLURM_RANKLIST_TASK_H

#include "slurm/ranklist.h"
#include "slurm/task.h"

struct adv_rank_choice {
    bool selected;
    int64_t expected_ranks; /* how many are selected; the launch's size where a task cannot tell */
};

/* Fails if text is malformed, or names what the launch is known not to have. */
int adv_ranklist_choose(const char *text, const struct adv_task *task,
                        struct adv_rank_choice *choice, struct adv_error *err);

#endif
