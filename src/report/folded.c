/* Folded stacks: "main;solve;loop in solve at a.c:12 250000", in microseconds of CPU time. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "report/names.h"
#include "report/numbers.h"
#include "report/writers.h"

/* name is escaped, so it has no line ends. */
static void append_frame(struct adv_buffer *stack, const char *name)
{
    size_t start;

    if (stack->size > 0)
        adv_buffer_append(stack, ";", 1);
    start = stack->size;
    adv_buffer_append(stack, name, strlen(name));
    for (char *at = stack->bytes + start; (at = strchr(at, ';'));)
        *at = ':';
}

void adv_write_folded(FILE *out, const struct adv_table *nodes)
{
    bool several_programs = adv_column_varies(nodes, "program");
    size_t *size_at =
        adv_alloc(nodes->count + 1, sizeof *size_at); /* of the frames above a depth */
    struct adv_buffer stack = {0};
    size_t depth = 0;

    for (size_t i = 0; i < nodes->count; i++) {
        const struct adv_node_result *node = adv_table_row(nodes, i);
        double self_us = node->self_s * 1e6;

        if ((uint64_t)node->depth < depth)
            depth = (size_t)node->depth;
        adv_buffer_truncate(&stack, size_at[depth]);
        if (depth == 0 && several_programs)
            append_frame(&stack, adv_display_fit(adv_name_base(node->program), ADV_ANY_WIDTH));
        append_frame(&stack, adv_name_label((const void *)node, ADV_ANY_WIDTH));
        size_at[++depth] = stack.size;
        if (self_us > 0.5 && isfinite(self_us))
            fprintf(out, "%s %s\n", stack.bytes, adv_number_fixed(self_us, 0).text);
    }
    adv_buffer_free(&stack);
    free(size_at);
}
