/* Ends a step from inside, by the mildest means that works: srun's status is that of a task that a
 * signal ended, if there is one, and only otherwise the greatest exit status. */
#ifndef ADV_SLURM_ENDING_H
#define ADV_SLURM_ENDING_H

#include "slurm/controller.h"

/* Returns 0 when only this process and its ancestors are left, or the step is being killed. */
int adv_ending_run(const struct adv_step *step);

#endif
