#include "agent/objects.h"

#include <errno.h>
#include <link.h>
#include <stdbool.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "agent/guest.h"
#include "agent/ring.h"

#define REMEMBERED 2039

/* Guarded by the lock that dl_iterate_phdr holds. A collision only repeats a report. */
static struct {
    uint64_t key;
    uint64_t round;
} reported[REMEMBERED];
static uint64_t rounds;

/* What is loaded now has had its addresses to itself since this ticket. */
static _Atomic uint64_t settled;
static bool lock_in_doubt;

static bool is_news(const struct dl_phdr_info *object)
{
    uint64_t key = object->dlpi_addr;
    bool known;

    for (const char *at = object->dlpi_name; *at; at++)
        key = key * 131 + (unsigned char)*at;
    known = reported[key % REMEMBERED].key == key && reported[key % REMEMBERED].round == rounds - 1;
    reported[key % REMEMBERED].key = key;
    reported[key % REMEMBERED].round = rounds;
    return !known || rounds == 1;
}

/* Leaves path empty if it is too short. */
static void name_file(const char *name, char *path, size_t room)
{
    ssize_t used = 0;

    if (!*name) {
        used = readlink("/proc/self/exe", path, room);
        path[used < 0 || (size_t)used == room ? 0 : used] = '\0';
        return;
    }
    if (*name != '/' && *name != '[' && getcwd(path, room)) {
        used = (ssize_t)strlen(path);
        path[used++] = '/';
    }
    if ((size_t)used + strlen(name) < room)
        memcpy(path + used, name, strlen(name) + 1);
    else
        *path = '\0';
}

static void report_segment(const struct dl_phdr_info *object, const ElfW(Phdr) * segment)
{
    struct adv_ring_event *event = adv_ring_new_event(ADV_RING_MAP);
    uint64_t within_page = (uint64_t)getpagesize() - 1;
    uint64_t start = object->dlpi_addr + segment->p_vaddr;

    if (!event)
        return;
    event->header.since = settled;
    event->start = start & ~within_page;
    event->end = (start + segment->p_memsz + within_page) & ~within_page;
    event->file_offset = segment->p_offset & ~within_page;
    name_file(event->start == getauxval(AT_SYSINFO_EHDR) ? "[vdso]" : object->dlpi_name,
              event->path, sizeof event->path);
    adv_ring_send_event(event);
}

static int visit(struct dl_phdr_info *object, size_t size, void *first)
{
    (void)size;
    rounds += *(bool *)first;
    *(bool *)first = false;
    if (!is_news(object))
        return 0;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        if (object->dlpi_phdr[i].p_type == PT_LOAD && object->dlpi_phdr[i].p_flags & PF_X)
            report_segment(object, &object->dlpi_phdr[i]);
    }
    return 0;
}

void adv_objects_report(void)
{
    bool first = true;

    if (!lock_in_doubt)
        dl_iterate_phdr(visit, &first);
}

void adv_objects_start(void)
{
    struct adv_ring_event *event = adv_ring_new_event(ADV_RING_EXEC);

    if (!event)
        return;
    settled = event->header.ticket;
    name_file("", event->path, sizeof event->path);
    adv_ring_send_event(event);
    adv_objects_report();
}

void adv_objects_forked(int had_threads)
{
    lock_in_doubt |= had_threads != 0;
    settled = adv_ring_get()->tickets;
}

ADV_INTERPOSER int dlclose(void *handle)
{
    struct adv_ring_event *event;
    int saved_errno = errno;
    int rc;

    if (!adv_ring_get())
        return ADV_NEXT(dlclose)(handle);
    adv_objects_report();
    errno = saved_errno;
    rc = ADV_NEXT(dlclose)(handle);
    event = adv_ring_new_event(ADV_RING_UNLOAD);
    if (event) {
        settled = event->header.ticket;
        adv_ring_send_event(event);
    }
    return rc;
}
