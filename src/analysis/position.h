/* Where a rank that did not complete last was, in the program's own terms. */
#ifndef ADV_ANALYSIS_POSITION_H
#define ADV_ANALYSIS_POSITION_H

#include "profile/profile.h"
#include "profile/results.h"

/* Fills in the last_ columns of row, if anything is known. The profile has its locations. */
void adv_position_report(const struct adv_profile *profile, const struct adv_rank_row *rank,
                         struct adv_rank_result *row);

#endif
