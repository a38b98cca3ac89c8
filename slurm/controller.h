/* What advmpi-slurm asks of libslurm, whose calls differ between releases. The program is short
 * lived, and so frees no answer. */
#ifndef ADV_SLURM_CONTROLLER_H
#define ADV_SLURM_CONTROLLER_H

#include <slurm/slurm.h>
#include <stddef.h>

#define ADV_MAX_COMPONENTS 128 /* Slurm's limit for a heterogeneous job */

/* A step has one component, unless it is heterogeneous. */
struct adv_step {
    job_step_info_t *components[ADV_MAX_COMPONENTS];
    size_t count;
};

/* NULL with Slurm's error in errno. */
const job_info_t *adv_controller_job(uint32_t job_id);

/* A step that has ended has no components. */
int adv_controller_step(const job_info_t *job, uint32_t step_id, struct adv_step *step);

int adv_controller_signal(const struct adv_step *step, int number);

#endif
