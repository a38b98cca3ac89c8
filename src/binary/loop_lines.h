/* Corrects the lines of loops whose branches the compiler wrote itself: in vector bodies, OpenMP
 * loops and unrolled nests. Such a branch has no line, and seems to be on that of the code before
 * it, which is usually in the loop's body. */
#ifndef ADV_BINARY_LOOP_LINES_H
#define ADV_BINARY_LOOP_LINES_H

#include "binary/source_loops.h"

/* For a loop with a place. The loops inside it are corrected first, those around it later. */
void adv_loop_line_correct(struct adv_source_loops *sources, int32_t loop,
                           struct adv_source_texts *texts);

#endif
