/* Where the ranks of a partial run last were. */
#ifndef ADV_REPORT_POSITIONS_H
#define ADV_REPORT_POSITIONS_H

#include "base/buffer.h"
#include "profile/results.h"

/* "MPI_Recv in exchange at halo.c:31", "loop in relax at grid.c:14"; NULL if it has no position. */
const char *adv_position_label(const struct adv_rank_result *rank, size_t room);

/* A blank line, a header and at most max_rows lines, each for the ranks that share a position.
 * Appends nothing if no rank has one. */
void adv_positions_append(struct adv_buffer *out, const struct adv_table *ranks, size_t max_rows);

#endif
