#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/intern.h"
#include "base/memory.h"
#include "binary/instruction.h"
#include "tests/unit/binary/fixture.h"
#include "tests/unit/runner.h"

#define MAX_LINES 64

/* Interned texts, which may be NULL. */
#define ASSERT_TEXT(actual, expected) CU_ASSERT_PTR_EQUAL(actual, adv_intern(expected))

/* By source line. Of a loop's copies the most packed stands for it, as it would in a long run. */
struct loops {
    struct adv_scope at[MAX_LINES];
    struct adv_build build;
};

static double packed_share(const struct adv_mix *mix)
{
    return mix->operations ? (double)mix->packed_operations / mix->operations : 0;
}

static void examine(struct loops *loops, const char *command, const char *source)
{
    struct adv_location location;

    fixture_run("%s -g -shared -fPIC -nostdlib -o loops.so $F/%s 2>remarks", command, source);

    struct fixture fixture = fixture_open("loops.so");

    memset(loops, 0, sizeof *loops);
    for (uint64_t address = fixture.start; address < fixture.end;) {
        size_t size;
        const uint8_t *bytes = adv_elf_bytes(fixture.elf, address, &size);

        if (adv_code_locate(fixture.code, address, &location) && location.mix.repeats) {
            loops->build = location.build;
            for (size_t i = 0; i < location.scope_count; i++) {
                const struct adv_scope *scope = &location.scopes[i];
                struct adv_scope *best = &loops->at[scope->line % MAX_LINES];

                if (scope->kind == ADV_SCOPE_LOOP &&
                    (!best->function || packed_share(&scope->mix) > packed_share(&best->mix)))
                    *best = *scope;
            }
        }
        address += adv_instruction_decode(bytes, size, address).size;
    }
    adv_code_free(fixture.code);
}

static struct adv_mix mix_in(const struct loops *loops, const char *function)
{
    for (int line = 0; line < MAX_LINES; line++)
        if (loops->at[line].function == adv_intern(function))
            return loops->at[line].mix;
    CU_FAIL("the function has no loop");
    return (struct adv_mix){0};
}

static void read_remarks(bool *vectorized)
{
    struct adv_buffer remarks = {0};
    char *rest = NULL;

    fixture_read(fixture_path("remarks"), &remarks);
    adv_buffer_append(&remarks, "\n", 1);
    for (char *line = strtok_r(remarks.bytes, "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest))
        if (strstr(line, "loop vectorized") || strstr(line, "remark: vectorized loop"))
            vectorized[strtoul(strchr(line, ':') + 1, NULL, 10) % MAX_LINES] = true;
    adv_buffer_free(&remarks);
}

#define GCC(flags) \
    { \
        "gcc -fopt-info-vec " flags, "vector.c" \
    }
#define CLANG(flags) \
    { \
        "clang -Rpass=loop-vectorize " flags, "vector.c" \
    }
#define GFORTRAN(flags) \
    { \
        "gfortran -fopt-info-vec " flags, "vector.f90" \
    }

static const struct {
    const char *command;
    const char *source;
} builds[] = {
    GCC("-O2 -march=x86-64"),         GCC("-O3 -march=x86-64"),
    GCC("-Ofast -march=x86-64-v3"),   GCC("-O3 -march=x86-64-v4 -mprefer-vector-width=512"),
    CLANG("-O1 -march=x86-64"),       CLANG("-O2 -march=x86-64"),
    CLANG("-O3 -march=x86-64-v3"),    CLANG("-O2 -ffast-math -march=x86-64-v4"),
    GFORTRAN("-O0 -march=x86-64"),    GFORTRAN("-O2 -march=x86-64"),
    GFORTRAN("-O3 -march=x86-64-v3"), GFORTRAN("-Ofast -march=x86-64-v4"),
};

TEST(verdicts_agree_with_the_compilers_own)
{
    int total = 0;
    int agreed = 0;
    int vectorized = 0;

    for (size_t i = 0; i < ADV_LENGTH(builds); i++) {
        bool theirs[MAX_LINES] = {0};
        struct loops loops;

        examine(&loops, builds[i].command, builds[i].source);
        read_remarks(theirs);
        for (int line = 0; line < MAX_LINES; line++) {
            const struct adv_scope *loop = &loops.at[line];
            bool ours = packed_share(&loop->mix) > 0.5;

            if (!loop->function && !theirs[line])
                continue;
            total++;
            agreed += ours == theirs[line];
            vectorized += theirs[line];
            if (ours != theirs[line])
                printf("# %s: %s, line %d, has %d of %d packed\n", builds[i].command,
                       loop->function ? loop->function : "no loop", line,
                       loop->mix.packed_operations, loop->mix.operations);
        }
    }
    printf("# %d of %d verdicts agree (%.1f%%); the compilers vectorized %d\n", agreed, total,
           100.0 * agreed / total, vectorized);
    CU_ASSERT(total >= 300);
    CU_ASSERT(vectorized > total / 4 && vectorized < total * 3 / 4);
    CU_ASSERT(agreed * 100 >= total * 95);
}

TEST(a_packed_loop_names_its_instruction_set_width_and_types)
{
    static const struct {
        const char *flags;
        const char *isa;
        int bits;
    } targets[] = {{"x86-64", "SSE2", 128},
                   {"sandybridge", "AVX", 256},
                   {"x86-64-v3", "AVX2", 256},
                   {"x86-64-v4 -mprefer-vector-width=512", "AVX-512", 512}};
    struct loops loops;

    for (size_t i = 0; i < ADV_LENGTH(targets); i++) {
        examine(&loops, adv_intern_format("gcc -O3 -march=%s", targets[i].flags), "scale.c");

        struct adv_mix mix = mix_in(&loops, "scale");

        ASSERT_TEXT(mix.isa, targets[i].isa);
        CU_ASSERT_EQUAL(mix.vector_bits, targets[i].bits);
        CU_ASSERT_EQUAL(mix.fma, i >= 2);
        ASSERT_TEXT(mix.data_types, "float32");
        ASSERT_TEXT(mix.obstacles, NULL);
    }
}

TEST(a_scalar_loop_names_what_is_in_the_way)
{
    static const char *const expected[][2] = {
        {"triad", NULL},          {"add_ints", NULL},          {"calls", "calls"},
        {"divide", "divides"},    {"quotients", "divides"},    {"gather", "gathers"},
        {"histogram", "gathers"}, {"sum", "dependency chain"}, {"hash", "dependency chain"},
        {"widen", NULL},          {"masked", "branches"},
    };
    struct loops loops;

    examine(&loops, "gcc -O2 -fno-tree-vectorize", "vector.c");
    for (size_t i = 0; i < ADV_LENGTH(expected); i++)
        ASSERT_TEXT(mix_in(&loops, expected[i][0]).obstacles, expected[i][1]);
    ASSERT_TEXT(mix_in(&loops, "add_ints").data_types, "int32");
    ASSERT_TEXT(mix_in(&loops, "extended").data_types, "float80");
    CU_ASSERT(mix_in(&loops, "sum_ints").has_arithmetic);
    CU_ASSERT_FALSE(mix_in(&loops, "exchange").has_arithmetic);
    CU_ASSERT_FALSE(mix_in(&loops, "pick").has_arithmetic);
    CU_ASSERT_FALSE(mix_in(&loops, "negate").has_arithmetic);
    CU_ASSERT_EQUAL(mix_in(&loops, "negate").packed_operations, 0);
}

TEST(an_outer_loop_does_not_inherit_the_verdict_of_its_inner_loop)
{
    struct loops loops;

    examine(&loops, "gcc -Ofast -march=x86-64-v3", "nest.c");
    CU_ASSERT(loops.at[5].innermost && packed_share(&loops.at[5].mix) == 1);
    CU_ASSERT(loops.at[3].mix.instructions > 0 && !loops.at[3].innermost);
    CU_ASSERT_EQUAL(loops.at[3].mix.packed_operations, 0);
}

TEST(unoptimized_code_is_recognised_with_or_without_recorded_flags)
{
    static const struct {
        const char *command;
        int optimized;
        const char *flag;
    } cases[] = {
        {"gcc", 0, "-g"},
        {"gcc -O2 -O0", 0, "-O0"},
        {"gcc -Os", 1, "-Os"},
        {"gcc -gno-record-gcc-switches", 0, NULL},
        {"gcc -O1 -fno-omit-frame-pointer -gno-record-gcc-switches", -1, NULL},
        {"clang", 0, NULL},
        {"clang -O1 -fno-omit-frame-pointer", 1, NULL},
        {"clang -O1 -grecord-command-line", 1, "-O1"},
    };
    struct loops loops;

    for (size_t i = 0; i < ADV_LENGTH(cases); i++) {
        const struct adv_build *build = &loops.build;

        examine(&loops, cases[i].command, "nest.c");
        CU_ASSERT_EQUAL(build->optimized, cases[i].optimized);
        CU_ASSERT(build->compiler && !strstr(build->compiler, " -") &&
                  strstr(build->compiler, cases[i].command[0] == 'g' ? "GNU C" : "clang"));
        CU_ASSERT(cases[i].flag ? build->flags && strstr(build->flags, cases[i].flag)
                                : !build->flags);
    }
}
