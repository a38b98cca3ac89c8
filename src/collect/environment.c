#include "collect/environment.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/intern.h"
#include "base/memory.h"
#include "profile/ring.h"
#include "profile/shared.h"

#define ADDED 4

static void set(char **entries, const char *name, const char *value)
{
    size_t size = strlen(name);

    while (*entries && !(strncmp(*entries, name, size) == 0 && (*entries)[size] == '='))
        entries++;
    *entries = adv_format("%s=%s", name, value);
}

static const char *joined(const char *first, const char *second)
{
    if (!first || !*first || !second || !*second)
        return first && *first ? first : second;
    return adv_intern_format("%s:%s", first, second);
}

/* The loader splits LD_PRELOAD at spaces and colons, expands $, and knows no escapes. */
static const char *loadable_path(const char *library)
{
    int fd = strpbrk(library, " :$") ? open(library, O_RDONLY | O_CLOEXEC) : -1;

    return fd < 0 ? library : adv_intern_format("/proc/%d/fd/%d", getpid(), fd);
}

char **adv_environment_new(const char *layer, const char *shared_path, const char *agent,
                           const char *ring_path)
{
    const char *ours = joined(loadable_path(layer), agent ? loadable_path(agent) : NULL);
    size_t count = 0;
    char **entries;

    while (environ[count])
        count++;
    entries =
        memcpy(adv_alloc(count + ADDED + 1, sizeof *entries), environ, count * sizeof *entries);
    /* Ours comes first, since it calls on to another tool's wrappers and theirs would not to ours.
     * AddressSanitizer refuses to start behind any library unless told not to look. */
    set(entries, "LD_PRELOAD", joined(ours, getenv("LD_PRELOAD")));
    set(entries, "ASAN_OPTIONS", joined(getenv("ASAN_OPTIONS"), "verify_asan_link_order=0"));
    set(entries, ADV_SHARED_VARIABLE, shared_path);
    if (agent)
        set(entries, ADV_RING_VARIABLE, ring_path);
    return entries;
}
