/* Preloaded into the collector. Once the file `sabotage` exists, it fails as $SABOTAGE says: by a
 * bad pointer, by abort, by overflowing its stack, or by getting no more memory. */
#include <dlfcn.h>
#include <errno.h>
#include <poll.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's names */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static bool struck;
static bool starved;

void *malloc(size_t size)
{
    return starved ? NULL : __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    return starved ? NULL : __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    return starved ? NULL : __libc_realloc(ptr, size);
}

static void overflow(void)
{
    for (;;)
        *(volatile char *)__builtin_alloca(1024) = 0;
}

static void strike(const char *way)
{
    struck = true;
    unlink("sabotage");
    starved = strcmp(way, "memory") == 0;
    if (strcmp(way, "pointer") == 0)
        *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 0;
    if (strcmp(way, "abort") == 0)
        abort();
    if (strcmp(way, "stack") == 0)
        overflow();
}

int ppoll(struct pollfd *fds, nfds_t nfds, const struct timespec *timeout, const sigset_t *ss)
{
    const char *way = getenv("SABOTAGE");
    __typeof__(ppoll) *next = dlsym(RTLD_NEXT, "ppoll");

    if (way && !struck && strcmp(program_invocation_short_name, "advmpi") == 0 &&
        access("sabotage", F_OK) == 0)
        strike(way);
    return next(fds, nfds, timeout, ss);
}
