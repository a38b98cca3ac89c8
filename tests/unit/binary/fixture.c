#include "tests/unit/binary/fixture.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/intern.h"
#include "tests/unit/runner.h"

void fixture_run(const char *format, ...)
{
    struct adv_buffer script = {0};
    va_list args;
    pid_t pid;
    int status = -1;

    adv_buffer_printf(&script, "F='%s'; cd '%s' && ", fixture_source("."), test_directory());
    va_start(args, format);
    adv_buffer_vprintf(&script, format, args);
    va_end(args);
    if (posix_spawnp(&pid, "sh", NULL, NULL, (char *[]){"sh", "-c", script.bytes, NULL}, environ) ==
        0)
        waitpid(pid, &status, 0);
    if (status != 0)
        printf("# failed: %s\n", script.bytes);
    adv_buffer_free(&script);
    CU_ASSERT_FATAL(status == 0);
}

const char *fixture_path(const char *name)
{
    return adv_intern_format("%s/%s", test_directory(), name);
}

const char *fixture_source(const char *name)
{
    char *real = realpath(adv_intern_format("%s/%s", FIXTURES, name), NULL);
    const char *path = adv_intern(real);

    free(real);
    return path;
}

void fixture_read(const char *path, struct adv_buffer *out)
{
    CU_ASSERT_FATAL(adv_file_read(path, 1 << 26, out) == 0);
}

void fixture_write(const char *name, const void *bytes, size_t size)
{
    FILE *file;

    unlink(fixture_path(name));
    file = fopen(fixture_path(name), "w");
    CU_ASSERT(file && fwrite(bytes, 1, size, file) == size);
    CU_ASSERT(file && fclose(file) == 0);
}

struct fixture fixture_open(const char *name)
{
    struct fixture fixture = {.elf = adv_elf_open(fixture_path(name), NULL)};

    CU_ASSERT_PTR_NOT_NULL_FATAL(fixture.elf);
    CU_ASSERT(adv_elf_section(fixture.elf, ".text", &fixture.start, &fixture.end));
    fixture.end += fixture.start;
    fixture.code = adv_code_new(fixture.elf, fixture_path(name));
    return fixture;
}

uint64_t fixture_symbol(const char *name, const char *symbol)
{
    struct adv_buffer line = {0};

    fixture_run("nm %s | grep ' %s$' >symbol", name, symbol);
    fixture_read(fixture_path("symbol"), &line);

    uint64_t address = strtoull(line.bytes, NULL, 16);

    adv_buffer_free(&line);
    return address;
}

size_t count_loops(const struct adv_location *location)
{
    size_t count = 0;

    for (size_t i = 0; i < location->scope_count; i++)
        count += location->scopes[i].kind == ADV_SCOPE_LOOP;
    return count;
}

size_t deepest_nest(const struct fixture *fixture, uint64_t address)
{
    struct adv_function function = {0};
    struct adv_location location;
    size_t deepest = 0;

    CU_ASSERT(adv_elf_function_at(fixture->elf, address, &function));
    for (; address < function.end; address++)
        if (adv_code_locate(fixture->code, address, &location) && count_loops(&location) > deepest)
            deepest = count_loops(&location);
    return deepest;
}
