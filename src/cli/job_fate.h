/* Slurm as the merge's oracle. */
#ifndef ADV_CLI_JOB_FATE_H
#define ADV_CLI_JOB_FATE_H

#include "merge/fate.h"

/* Asks about each step once, and about none after a few seconds of waiting in all. */
adv_fate_oracle adv_job_fate_from_slurm;

#endif
