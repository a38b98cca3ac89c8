#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/intern.h"
#include "tests/unit/binary/fixture.h"
#include "tests/unit/runner.h"

#define MAX_LINES 256
#define MARKER " LOOP "

struct marker {
    const char *function; /* NULL on a line without a loop */
    size_t depth;
    uint64_t key; /* 0 until the loop is found */
    bool wrong;
};

static void read_markers(const char *path, struct marker *markers)
{
    struct adv_buffer text = {0};
    int number = 1;

    fixture_read(path, &text);
    for (char *rest = text.bytes, *line; (line = strsep(&rest, "\n")) && number < MAX_LINES;
         number++) {
        const char *name = strstr(line, MARKER);

        if (!name)
            continue;
        name += strlen(MARKER);
        markers[number].function = adv_intern_bytes(name, strcspn(name, " "));
        markers[number].depth = strtoul(name + strcspn(name, " "), NULL, 10);
    }
    adv_buffer_free(&text);
}

static void note_loops(const struct adv_location *location, const char *path,
                       struct marker *markers)
{
    size_t depth = 0;

    for (size_t i = 0; i < location->scope_count; i++) {
        const struct adv_scope *scope = &location->scopes[i];

        if (scope->kind != ADV_SCOPE_LOOP)
            depth = 0;
        if (scope->kind != ADV_SCOPE_LOOP || scope->file != path)
            continue;

        struct marker *marker = &markers[scope->line % MAX_LINES];

        /* By prefix: OpenMP regions and lambdas add to the name of the function around them. */
        if (!marker->function || marker->depth != depth++ ||
            strncmp(scope->function, marker->function, strlen(marker->function)) != 0 ||
            (marker->key && marker->key != scope->key))
            marker->wrong = true;
        marker->key = scope->key;
    }
}

/* Every marked loop is found, with one key and at its depth, and there is no other. */
static void check(const char *command, const char *source, bool source_readable, int except_from,
                  int except_to)
{
    struct marker markers[MAX_LINES] = {0};
    const char *path = fixture_source(source);
    struct adv_location location;

    fixture_run("%s -g \"$F/%s\" -o program", command, source);
    if (!source_readable)
        fixture_run("touch -d 2001-01-01 program");
    read_markers(path, markers);

    struct fixture fixture = fixture_open("program");

    for (uint64_t address = fixture.start; address < fixture.end; address++)
        if (adv_code_locate(fixture.code, address, &location))
            note_loops(&location, path, markers);
    for (int line = 0; line < MAX_LINES; line++) {
        if ((line >= except_from && line <= except_to) ||
            !(markers[line].wrong || (markers[line].function && !markers[line].key)))
            continue;
        printf("# %s: %s:%d is %s\n", command, source, line,
               markers[line].wrong ? "wrong" : "missing");
        CU_FAIL("a loop differs from its marker");
    }
    adv_code_free(fixture.code);
}

static void check_all_levels(const char *compiler, const char *source)
{
    static const char *const levels[] = {"-O0", "-O1", "-O2", "-O3",
                                         "-O3 -mavx2 -mfma -funroll-loops"};

    for (size_t i = 0; i < sizeof levels / sizeof *levels; i++)
        check(adv_intern_format("%s %s", compiler, levels[i]), source, true, -1, -1);
}

TEST(gcc_loops_are_at_their_keywords)
{
    check_all_levels("gcc -fopenmp", "loops.c");
}

TEST(clang_loops_are_at_their_keywords)
{
    check_all_levels("clang", "loops.c");
}

TEST(iterator_loops_belong_to_the_users_function)
{
    check_all_levels("g++", "loops.cc");
    check_all_levels("clang++", "loops.cc");
}

TEST(fortran_loops_are_at_their_do)
{
    check_all_levels("gfortran -fopenmp", "loops.f90");
}

TEST(loops_with_a_test_at_the_top_need_no_source)
{
    /* The lines of tests_late, whose keywords have no code. */
    check("gcc -O3", "loops.c", false, 122, 135);
    check("clang -O3", "loops.c", false, 122, 135);
    check("clang++ -O3", "loops.cc", false, -1, -1);
    check("gfortran -O2", "loops.f90", false, -1, -1);
}
