#include "binary/moved.h"

#include <string.h>

#include "binary/search.h"

static struct adv_elf *open_build(const char *path, const char *build_id, struct adv_error *err)
{
    struct adv_elf *elf = adv_elf_open(path, err);

    if (!elf || strcmp(adv_elf_build_id(elf), build_id) == 0)
        return elf;
    adv_error_set(err, "it has changed since the run (its build ID differs)");
    adv_elf_close(elf);
    return NULL;
}

/* A debug file has the build ID too, but no code. */
static bool is_the_binary(const char *path, void *build_id)
{
    struct adv_elf *elf = open_build(path, *(const char **)build_id, NULL);
    uint64_t address;
    uint64_t size;
    bool has_code = elf && (adv_elf_section(elf, ".text", &address, &size) ||
                            !adv_elf_section(elf, ".debug_info", &address, &size));

    adv_elf_close(elf);
    return has_code;
}

struct adv_elf *adv_moved_open(const char **path, const char *build_id, struct adv_error *err)
{
    struct adv_elf *elf = open_build(*path, build_id, err);
    const char *moved =
        elf ? NULL : adv_search_find(ADV_SEARCH_BINARIES, *path, is_the_binary, (void *)&build_id);

    if (!moved)
        return elf;
    *path = moved;
    return open_build(moved, build_id, err);
}
