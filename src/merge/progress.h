/* One line on a terminal that shows how far a long merge is. Elsewhere, nothing. */
#ifndef ADV_MERGE_PROGRESS_H
#define ADV_MERGE_PROGRESS_H

#include "store/draft.h"

/* A zeroed struct is ready. */
struct adv_progress {
    struct adv_draft *draft; /* kept alive at every step, if not NULL */
    int64_t next_ns;
    bool shown;
};

void adv_progress_step(struct adv_progress *progress, const char *what, size_t done, size_t total);

/* Wipes the line. */
void adv_progress_end(struct adv_progress *progress);

#endif
