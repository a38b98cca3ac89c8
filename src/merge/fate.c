#include "merge/fate.h"

static adv_fate_oracle *chosen_oracle;

void adv_fate_set_oracle(adv_fate_oracle *oracle)
{
    chosen_oracle = oracle;
}

struct adv_step_fate adv_fate_of(const struct adv_profile *profile)
{
    const struct adv_rank_row *rank =
        profile->tables[ADV_RANKS].count ? adv_profile_row(profile, ADV_RANKS, 0) : NULL;

    if (!chosen_oracle || !rank || (uint64_t)rank->job >= profile->tables[ADV_JOBS].count)
        return (struct adv_step_fate){0};
    return chosen_oracle(adv_profile_row(profile, ADV_JOBS, rank->job));
}
