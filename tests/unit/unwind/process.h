/* A real process as an address space, from /proc. */
#ifndef ADV_TESTS_UNWIND_PROCESS_H
#define ADV_TESTS_UNWIND_PROCESS_H

#include <sys/types.h>

#include "unwind/unwind.h"

struct process {
    struct adv_address_space space;
    struct adv_mapping mappings[512]; /* ascending; each owner is a struct adv_elf, or NULL */
    size_t count;
    int memory;
    size_t reads;
    size_t finds;
};

struct process *process_open(pid_t pid);
void process_close(struct process *process);

/* The symbol of a frame's function, or "?". */
const char *frame_name(const struct adv_frame *frame);

#endif
