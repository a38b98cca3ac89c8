/* What the batch system knows of a launch that its journals cannot tell: whether ranks on other
 * nodes are dead, and why the job ended. */
#ifndef ADV_MERGE_FATE_H
#define ADV_MERGE_FATE_H

#include "profile/profile.h"

struct adv_step_fate {
    bool over;         /* surely: none of its processes is left */
    const char *cause; /* of the job's end, such as "job cancelled"; or NULL */
};

typedef struct adv_step_fate adv_fate_oracle(const struct adv_job_row *job);

/* For all merges and reports of this process. Without one, nothing is known. */
void adv_fate_set_oracle(adv_fate_oracle *oracle);

/* Of the job step that the first rank of profile ran in. */
struct adv_step_fate adv_fate_of(const struct adv_profile *profile);

#endif
