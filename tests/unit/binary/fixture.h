/* Programs for the tests to examine, built by the real compilers in the test's directory. */
#ifndef ADV_TESTS_BINARY_FIXTURE_H
#define ADV_TESTS_BINARY_FIXTURE_H

#include "base/buffer.h"
#include "binary/code.h"

struct fixture {
    struct adv_code *code;
    struct adv_elf *elf; /* owned by code */
    uint64_t start;      /* of .text */
    uint64_t end;
};

/* Runs a shell command in the test's directory, with $F naming the folder of sources. */
void fixture_run(const char *format, ...) ADV_PRINTF(1);

/* Interned. */
const char *fixture_path(const char *name);
const char *fixture_source(const char *name);

void fixture_read(const char *path, struct adv_buffer *out);
void fixture_write(const char *name, const void *bytes, size_t size);

/* Release with adv_code_free(fixture.code). */
struct fixture fixture_open(const char *name);

/* A symbol's address, according to nm. */
uint64_t fixture_symbol(const char *name, const char *symbol);

size_t count_loops(const struct adv_location *location);

/* The deepest nest of loops from address to the end of its function. */
size_t deepest_nest(const struct fixture *fixture, uint64_t address);

#endif
