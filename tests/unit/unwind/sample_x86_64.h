/* Samples of the test program itself, taken on each SIGTRAP. */
#ifndef ADV_TESTS_UNWIND_SAMPLE_X86_64_H
#define ADV_TESTS_UNWIND_SAMPLE_X86_64_H

#include "tests/unit/unwind/fixtures_x86_64.h"
#include "tests/unit/unwind/process.h"

struct sample {
    struct process *process;
    struct adv_thread_state state; /* with all registers and up to 64 KiB of stack */
};

/* Runs the calls, and inspect while they are stopped at a trap. Returns the number of traps. */
int sample_calls(const struct call *calls, void (*inspect)(const struct sample *sample));

#endif
