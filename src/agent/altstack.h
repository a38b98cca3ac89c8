/* An alternate signal stack per thread, so that a sample needs no room on the program's stacks. One
 * of the program's own takes its place if it is large enough for a sample on top of a handler. */
#ifndef ADV_AGENT_ALTSTACK_H
#define ADV_AGENT_ALTSTACK_H

#include <stdbool.h>

bool adv_altstack_open(void);
void adv_altstack_close(void);

#endif
