/* fate HELPER CLUSTER JOB STEP RESTART: prints what adv_job_fate says. */
#include <stdio.h>
#include <stdlib.h>

#include "slurm/job.h"

int main(int argc, char **argv)
{
    static const char *const names[] = {"unknown", "running", "over"};
    struct adv_job job = {0};
    const char *state;
    enum adv_fate fate;

    if (argc != 6)
        return 2;
    adv_helper_locate(argv[1]);
    job.cluster = argv[2];
    job.job_id = strtoll(argv[3], NULL, 10);
    job.step_id = strtoll(argv[4], NULL, 10);
    job.restart = strtoll(argv[5], NULL, 10);
    fate = adv_job_fate(&job, &state);
    printf("%s%s%s\n", names[fate], state ? " " : "", state ? state : "");
    return 0;
}
