#include "tests/unit/merge/random_profile.h"

#include "base/hash.h"
#include "base/intern.h"
#include "base/memory.h"

static int64_t draw(uint64_t *state, uint64_t limit)
{
    *state = adv_hash_mix(*state, 1);
    return (int64_t)(*state % limit);
}

static union adv_cell random_value(uint64_t *state, enum adv_type type)
{
    static const char *const texts[] = {"a", "MPI_Send", "\"x\", y", "=1\n", "\xff\xc3", "</b>"};

    if (draw(state, 8) == 0)
        return adv_cell_null(type);
    switch (type) {
    case ADV_TYPE_TEXT:
        return (union adv_cell){.text = adv_intern(texts[draw(state, ADV_LENGTH(texts))])};
    case ADV_TYPE_REAL:
        return (union adv_cell){.real = (double)draw(state, 1000) / 8};
    case ADV_TYPE_BOOL:
        return (union adv_cell){.integer = draw(state, 2)};
    case ADV_TYPE_SMALL:
        return (union adv_cell){.integer = draw(state, draw(state, 8) ? 3 : INT32_MAX)};
    default:
        return (union adv_cell){.integer = draw(state, UINT64_C(1) << draw(state, 64))};
    }
}

static void add_row(struct adv_profile *profile, int id, uint64_t *state)
{
    struct adv_table *table = &profile->tables[id];
    union adv_cell *row = adv_table_add(table, NULL);

    for (size_t c = 0; c < table->schema->width; c++) {
        const struct adv_column *column = &table->schema->columns[c];

        if (column->type != ADV_TYPE_REF)
            row[c] = random_value(state, column->type);
        else /* A table's reference to itself is to an earlier row, or null. */
            row[c].integer =
                draw(state, profile->tables[column->target].count) - (column->target == id);
    }
}

void test_random_profile(struct adv_profile *profile, int64_t rank, size_t max_rows, uint64_t seed)
{
    struct adv_rank_row *row;

    adv_profile_init(profile);
    for (int id = 0; id < ADV_TABLE_COUNT; id++) {
        enum adv_role role = adv_profile_role(id);
        size_t rows = id == ADV_RANKS ? 1 : 2 + (size_t)draw(&seed, max_rows - 1);

        for (size_t i = 0; role != ADV_ROLE_CODE && i < rows; i++) {
            add_row(profile, id, &seed);
            if (role != ADV_ROLE_DEFINITIONS)
                *(int64_t *)adv_table_row(&profile->tables[id], i) = rank;
        }
    }
    row = adv_profile_row(profile, ADV_RANKS, 0);
    row->writer = rank + 1;
    row->start_unix_ns = 0;
    row->ending = adv_intern("exit 0");
}
