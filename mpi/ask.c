#include "mpi/ask.h"

#include "mpi/region.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static bool given_up;

static bool ring(void)
{
    int fd = open(adv_region->doorbell, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    bool rung;

    if (fd < 0)
        return false;
    /* A full pipe wakes the collector as well as one more byte would. */
    rung = write(fd, "", 1) == 1 || errno == EAGAIN;
    close(fd);
    return rung;
}

/* A killed collector keeps its pid until the launcher reaps it, but not its descriptors. */
static bool collector_is_gone(void)
{
    return adv_region->collector_gone ||
           (kill(adv_region->collector_pid, 0) < 0 && errno == ESRCH) ||
           access(adv_region->doorbell, F_OK) < 0;
}

static bool await_answer(uint32_t asked, uint64_t patience_s)
{
    const struct timespec pause = {.tv_nsec = 50000000};
    uint64_t deadline_ns = adv_monotonic_ns() + patience_s * UINT64_C(1000000000);

    for (;;) {
        uint32_t answered = adv_region->answered;

        if (answered == asked)
            return true;
        if (collector_is_gone() || adv_monotonic_ns() > deadline_ns)
            return false;
        syscall(SYS_futex, &adv_region->answered, FUTEX_WAIT, answered, &pause, NULL, 0);
    }
}

bool adv_ask(enum adv_request request)
{
    if (!given_up && !collector_is_gone()) {
        uint32_t asked;

        adv_region->request = request;
        asked = ++adv_region->asked;
        if (ring() && await_answer(asked, request == ADV_REQUEST_FLUSH ? ADV_FLUSH_DEADLINE_S
                                                                       : ADV_REQUEST_DEADLINE_S))
            return adv_region->answer == 1;
    }
    given_up = true;
    adv_region_note("the collector did not answer");
    return false;
}

static bool map_handover(int fd, struct adv_handover *handover)
{
    struct stat file;
    void *data = MAP_FAILED;

    if (fstat(fd, &file) == 0)
        data = mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (data == MAP_FAILED) {
        adv_region_note("cannot read the collector's answer: %s", strerror(errno));
        return false;
    }
    *handover = (struct adv_handover){data, (size_t)file.st_size};
    return true;
}

bool adv_ask_for(enum adv_request request, struct adv_handover *handover)
{
    /* Opened first: after a yes, other ranks may already count on this one. */
    int fd = open(adv_region->handover, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    bool yes;

    *handover = (struct adv_handover){0};
    if (fd < 0) {
        adv_region_note("cannot reach the collector: %s", strerror(errno));
        return false;
    }
    yes = adv_ask(request) && map_handover(fd, handover);
    close(fd);
    return yes;
}

void adv_handover_release(struct adv_handover *handover)
{
    if (handover->data)
        munmap(handover->data, handover->size);
    *handover = (struct adv_handover){0};
}
