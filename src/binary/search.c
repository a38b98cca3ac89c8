#include "binary/search.h"

#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/intern.h"
#include "base/memory.h"

struct paths {
    const char **items;
    size_t count;
    size_t capacity;
};

struct directory {
    struct adv_search_dir given;
    bool listed;
    struct paths files; /* of a recursive one, once it is needed */
};

struct query {
    const char *recorded;
    adv_search_test *test;
    void *context;
    const char *best;
    bool best_has_priority;
    size_t best_parts;
};

static struct directory *directories;
static size_t directory_count;
static size_t directory_capacity;

void adv_search_add(const struct adv_search_dir *directory)
{
    directories =
        adv_grow(directories, &directory_capacity, directory_count + 1, sizeof *directories);
    directories[directory_count++].given = *directory;
}

bool adv_search_covers(unsigned kinds)
{
    for (size_t i = 0; i < directory_count; i++) {
        if (directories[i].given.kinds & kinds)
            return true;
    }
    return false;
}

/* Links to directories are not entered: they may lead round in circles, or all over the machine. */
static void list_files(struct directory *directory)
{
    char *roots[] = {adv_strdup(directory->given.path), NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    struct paths *files = &directory->files;

    for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_D || entry->fts_info == FTS_DP)
            continue;
        files->items =
            adv_grow(files->items, &files->capacity, files->count + 1, sizeof *files->items);
        files->items[files->count++] = adv_intern(entry->fts_path);
    }
    if (walk)
        fts_close(walk);
    free(roots[0]);
    directory->listed = true;
}

/* How many whole names the two paths end with alike. */
static size_t shared_parts(const char *a, const char *b)
{
    size_t i = strlen(a);
    size_t j = strlen(b);
    size_t parts = 0;

    while (i > 0 && j > 0 && a[--i] == b[--j])
        parts += a[i] != '/' && (i == 0 || a[i - 1] == '/') && (j == 0 || b[j - 1] == '/');
    return parts;
}

static void offer(struct query *query, const char *path, bool priority)
{
    size_t parts = shared_parts(path, query->recorded);
    bool better = !query->best ||
                  (priority != query->best_has_priority ? priority : parts > query->best_parts);
    struct stat status;

    if (parts == 0 || !better || stat(path, &status) < 0 || !S_ISREG(status.st_mode) ||
        (query->test && !query->test(path, query->context)))
        return;
    query->best = adv_intern(path);
    query->best_has_priority = priority;
    query->best_parts = parts;
}

static void offer_endings(struct query *query, const struct adv_search_dir *directory)
{
    for (const char *ending = query->recorded; ending; ending = strchr(ending, '/')) {
        char *path;
        ending += strspn(ending, "/");
        if (strstr(ending, "../"))
            continue;
        path = adv_format("%s/%s", directory->path, ending);
        offer(query, path, directory->priority);
        free(path);
    }
}

const char *adv_search_find(enum adv_search_kind kind, const char *recorded, adv_search_test *test,
                            void *context)
{
    struct query query = {.recorded = recorded, .test = test, .context = context};

    for (size_t i = 0; i < directory_count; i++) {
        struct directory *directory = &directories[i];
        if (!(directory->given.kinds & kind))
            continue;
        offer_endings(&query, &directory->given);
        if (directory->given.recursive && !directory->listed)
            list_files(directory);
        for (size_t f = 0; f < directory->files.count; f++)
            offer(&query, directory->files.items[f], directory->given.priority);
    }
    return query.best;
}
