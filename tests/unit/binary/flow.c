#include "base/intern.h"
#include "binary/loops.h"
#include "tests/unit/binary/fixture.h"
#include "tests/unit/runner.h"

#define NOISE_BYTES 40000

static size_t nest_in(const struct fixture *fixture, const char *symbol)
{
    return deepest_nest(fixture, fixture_symbol("program", symbol));
}

TEST(assembly_has_functions_and_loops)
{
    struct adv_function function = {0};

    fixture_run("nasm -felf64 \"$F/kernels.asm\" -o kernels.o && gcc kernels.o -o program");

    struct fixture fixture = fixture_open("program");

    CU_ASSERT(
        adv_elf_function_at(fixture.elf, fixture_symbol("program", "inner_label"), &function));
    CU_ASSERT(adv_intern(function.symbol) == adv_intern("nested"));
    CU_ASSERT(function.end == fixture_symbol("program", "local_helper"));
    CU_ASSERT(nest_in(&fixture, "nested") == 2);
    CU_ASSERT(nest_in(&fixture, "entered_midway") == 1);
    CU_ASSERT(nest_in(&fixture, "has_data") == 1);
    CU_ASSERT(nest_in(&fixture, "gives_up") == 0);
    CU_ASSERT(nest_in(&fixture, "computed_goto") == 1);
    adv_code_free(fixture.code);
}

TEST(stripped_code_keeps_its_loops)
{
    static const char *const options[] = {"-pie", "-fno-pie -no-pie", "-static"};
    struct adv_location location;

    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        fixture_run("gcc -O2 %s \"$F/loops.c\" -o program && strip program -o bare", options[i]);

        struct fixture fixture = fixture_open("bare");
        uint64_t owner = fixture_symbol("program", "has_cold_part");

        CU_ASSERT(nest_in(&fixture, "nest") == 3);
        /* The inner loop is reached only through the switch's table. */
        CU_ASSERT(nest_in(&fixture, "interpret") == 2);
        CU_ASSERT_FATAL(adv_code_locate(
            fixture.code, fixture_symbol("program", "has_cold_part.cold"), &location));
        CU_ASSERT(count_loops(&location) == 1);
        CU_ASSERT(location.scopes[0].function_start == owner);
        CU_ASSERT(location.function == adv_intern_format("func@%#lx", owner));
        CU_ASSERT(location.file == NULL && location.line == 0);
        adv_code_free(fixture.code);
    }
}

static bool is_consistent(const struct adv_cfg *cfg, const struct adv_loops *loops)
{
    for (int32_t i = 0; i < loops->count; i++) {
        const struct adv_loop *loop = &loops->items[i];
        bool comes_back = false;

        for (int32_t j = 0; j < loop->block_count; j++) {
            int32_t index = loops->blocks[loop->first_block + j];
            const struct adv_block *block = &cfg->blocks[index];

            if (!adv_loops_hold(loops, i, index) ||
                (loops->loop_of[index] == i) != (j < loop->own_block_count))
                return false;
            for (int32_t k = 0; k < block->successor_count; k++)
                comes_back |= cfg->successors[block->first_successor + k] == loop->header;
        }
        if (!comes_back || loop->parent >= i || loops->loop_of[loop->header] != i)
            return false;
    }
    return true;
}

TEST(random_bytes_give_a_consistent_forest_of_loops)
{
    static uint8_t noise[NOISE_BYTES];
    int32_t total = 0;

    /* In the second half, short branches abound. */
    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = i > sizeof noise / 2 && i % 2 == 0 ? 0x70 + test_random(16) : test_random(256);
    fixture_write("noise", noise, sizeof noise);
    fixture_run(
        "echo 'noise: .incbin \"noise\"' >noise.s && gcc -shared -nostdlib noise.s -o program");

    struct fixture fixture = fixture_open("program");
    struct adv_callees callees = {.elf = fixture.elf, .imports = adv_imports_new(fixture.elf)};

    for (int round = 0; round < 100; round++) {
        uint64_t start = fixture.start + test_random(NOISE_BYTES);
        struct adv_cfg *cfg =
            adv_cfg_new(&callees, &(struct adv_function){start, start + test_random(4000), NULL});
        struct adv_loops *loops = adv_loops_new(cfg);

        CU_ASSERT(is_consistent(cfg, loops));
        total += loops->count;
        adv_loops_free(loops);
        adv_cfg_free(cfg);
    }
    CU_ASSERT(total > 100);
    adv_map_free(&callees.verdicts);
    adv_imports_free(callees.imports);
    adv_code_free(fixture.code);
}
