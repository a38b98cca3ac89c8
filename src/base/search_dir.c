#include "base/search_dir.h"

#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"

#define EVERY_KIND (ADV_SEARCH_BINARIES | ADV_SEARCH_SYMBOLS | ADV_SEARCH_SOURCES)
#define KIND_LETTERS 3

static unsigned kinds_of(const char *text)
{
    static const struct {
        const char *name;
        unsigned kinds;
    } names[] = {{"all", EVERY_KIND},
                 {"bin", ADV_SEARCH_BINARIES},
                 {"sym", ADV_SEARCH_SYMBOLS},
                 {"src", ADV_SEARCH_SOURCES}};

    for (size_t i = 0; strcspn(text, ":=") == KIND_LETTERS && i < ADV_LENGTH(names); i++) {
        if (strncmp(text, names[i].name, KIND_LETTERS) == 0)
            return names[i].kinds;
    }
    return 0;
}

int adv_search_dir_parse(const char *text, struct adv_search_dir *directory, struct adv_error *err)
{
    const char *equals = strchr(text, '=');
    unsigned kinds = equals ? kinds_of(text) : 0;

    *directory = (struct adv_search_dir){.path = text, .kinds = EVERY_KIND};
    if (!kinds)
        return 0;
    directory->kinds = kinds;
    directory->path = equals + 1;
    for (const char *at = text + KIND_LETTERS + 1; at < equals; at++) {
        if (*at != 'r' && *at != 'p')
            return adv_error_set(err, "in '%.200s', only :r, :p or :rp may follow %.3s", text,
                                 text);
        directory->recursive |= *at == 'r';
        directory->priority |= *at == 'p';
    }
    return *directory->path ? 0 : adv_error_set(err, "'%.200s' lacks its path", text);
}

int adv_search_dir_check(const struct adv_search_dir *directory, struct adv_error *err)
{
    struct stat status;

    if (stat(directory->path, &status) < 0)
        return adv_error_errno(err, "--search-dir: cannot use %s", directory->path);
    if (!S_ISDIR(status.st_mode))
        return adv_error_set(err, "--search-dir: %s is not a directory", directory->path);
    return 0;
}
