#include "analysis/programs.h"

#include <stdlib.h>

#include "base/map.h"
#include "base/memory.h"

void adv_programs_init(struct adv_programs *programs, const struct adv_table *ranks)
{
    struct adv_map by_path = {0};
    size_t capacity = 0;

    *programs = (struct adv_programs){0};
    programs->members = adv_alloc(ranks->count, sizeof *programs->members);
    for (size_t i = 0; i < ranks->count; i++) {
        const struct adv_rank_row *rank = adv_table_row(ranks, i);
        int64_t found = adv_map_get(&by_path, (uintptr_t)rank->program);
        struct adv_program *program;

        if (found < 0) {
            found = (int64_t)programs->count++;
            adv_map_put(&by_path, (uintptr_t)rank->program, found);
        }
        programs->items = adv_grow(programs->items, &capacity, programs->count, sizeof *program);
        program = &programs->items[found];
        program->path = rank->program;
        program->ranks =
            adv_grow(program->ranks, &program->capacity, program->count + 1, sizeof(int64_t));
        programs->members[i] = (struct adv_member){(size_t)found, program->count};
        program->ranks[program->count++] = rank->rank;
    }
    adv_map_free(&by_path);
}

void adv_programs_free(struct adv_programs *programs)
{
    for (size_t i = 0; i < programs->count; i++)
        free(programs->items[i].ranks);
    free(programs->items);
    free(programs->members);
}
