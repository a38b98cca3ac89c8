/* Walks its own stack with libunwind, over and over. */
#define UNW_LOCAL_ONLY
#include <libunwind.h>
#include <stdio.h>

#include "../../collect/programs/burn.h"

static OUT_OF_LINE int depth(void)
{
    unw_context_t context;
    unw_cursor_t cursor;
    int frames = 0;

    unw_getcontext(&context);
    unw_init_local(&cursor, &context);
    while (unw_step(&cursor) > 0)
        frames++;
    return frames;
}

int main(void)
{
    int first = depth();

    while (thread_cpu_s() < 0.15) {
        if (depth() != first)
            return 1;
    }
    printf("%d frames\n", first);
    return 0;
}
