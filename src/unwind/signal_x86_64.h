/* The kernel's signal frame, for trampolines that come without CFI. */
#ifndef ADV_UNWIND_SIGNAL_X86_64_H
#define ADV_UNWIND_SIGNAL_X86_64_H

#include "binary/cfi.h"

/* The rule within a trampoline, where the stack pointer points to a ucontext_t. */
void adv_signal_rule(struct adv_frame_rule *rule);

#endif
