#include "slurm/controller.h"

#include <errno.h>

static int load_jobs(uint32_t job_id, job_info_msg_t **jobs)
{
#if HAVE_SLURM_CALLS_BY_STEP_ID
    slurm_step_id_t id = {.job_id = job_id, .step_id = NO_VAL, .step_het_comp = NO_VAL};

    return slurm_load_job(jobs, id, SHOW_ALL);
#else
    return slurm_load_job(jobs, job_id, SHOW_ALL);
#endif
}

const job_info_t *adv_controller_job(uint32_t job_id)
{
    job_info_msg_t *jobs;

    if (load_jobs(job_id, &jobs) != SLURM_SUCCESS)
        return NULL;
    /* One task of an array has the array's own number, which brings all the others along. */
    for (uint32_t i = 0; i < jobs->record_count; i++) {
        if (jobs->job_array[i].job_id == job_id)
            return &jobs->job_array[i];
    }
    errno = ESLURM_INVALID_JOB_ID;
    return NULL;
}

static int add_components(uint32_t job_id, uint32_t step_id, struct adv_step *step)
{
    job_step_info_response_msg_t *steps;
#if HAVE_SLURM_CALLS_BY_STEP_ID
    slurm_step_id_t all = {.job_id = job_id, .step_id = NO_VAL, .step_het_comp = NO_VAL};
    int rc = slurm_get_job_steps(&all, &steps, SHOW_ALL);
#else
    int rc = slurm_get_job_steps(0, job_id, NO_VAL, &steps, SHOW_ALL);
#endif

    if (rc != SLURM_SUCCESS)
        return -1;
    for (uint32_t i = 0; i < steps->job_step_count && step->count < ADV_MAX_COMPONENTS; i++) {
        job_step_info_t *info = &steps->job_steps[i];
        if (info->step_id.job_id == job_id && info->step_id.step_id == step_id)
            step->components[step->count++] = info;
    }
    return 0;
}

int adv_controller_step(const job_info_t *job, uint32_t step_id, struct adv_step *step)
{
    job_info_msg_t *jobs;

    step->count = 0;
    if (!job->het_job_id)
        return add_components(job->job_id, step_id, step);
    if (load_jobs(job->het_job_id, &jobs) != SLURM_SUCCESS)
        return -1;
    for (uint32_t i = 0; i < jobs->record_count; i++) {
        if (add_components(jobs->job_array[i].job_id, step_id, step) < 0)
            return -1;
    }
    return 0;
}

static int signal_in_job(slurm_step_id_t id, uint16_t number)
{
#if HAVE_SLURM_CALLS_BY_STEP_ID
    id.step_het_comp = NO_VAL;
    return slurm_kill_job_step(&id, number, 0);
#elif HAVE_SLURM_KILL_FLAGS
    return slurm_kill_job_step(id.job_id, id.step_id, number, 0);
#else
    return slurm_kill_job_step(id.job_id, id.step_id, number);
#endif
}

int adv_controller_signal(const struct adv_step *step, int number)
{
    int rc = 0;

    /* One request reaches all the components that lie in one job. */
    for (size_t i = 0; i < step->count; i++) {
        slurm_step_id_t id = step->components[i]->step_id;
        if ((i == 0 || id.job_id != step->components[i - 1]->step_id.job_id) &&
            signal_in_job(id, (uint16_t)number) != SLURM_SUCCESS)
            rc = -1;
    }
    return rc;
}
