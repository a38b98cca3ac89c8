/* MPI for a merge that was started by a launcher: the only time advmpi-project starts it. */
#ifndef ADV_STORE_PARALLEL_H
#define ADV_STORE_PARALLEL_H

#include "base/buffer.h"
#include "store/part.h"

void adv_parallel_begin(int *rank, int *size);
void adv_parallel_end(void);

/* Gives every process the contents that the first has. */
void adv_parallel_broadcast(struct adv_buffer *buffer);

/* adv_staged_write, among all processes. */
int adv_parallel_stage(const char *path, const struct adv_part *parts, size_t count,
                       struct adv_error *err);

#endif
