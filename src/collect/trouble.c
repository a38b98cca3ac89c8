#include "collect/trouble.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "slurm/job.h"

/* If a lower rank fails too, it ends the launch before our turn. mpirun takes a second over that.
 */
static bool await_turn(int64_t rank, const sigset_t *endings)
{
    int64_t turn_ns = adv_clock_ns() + 3 * ADV_SECOND + (rank < 10 ? rank : 10) * 200 * ADV_MS +
                      rank % 1000 * ADV_MS;

    for (int64_t left_ns; (left_ns = turn_ns - adv_clock_ns()) > 0;) {
        if (sigtimedwait(endings, NULL,
                         &(struct timespec){left_ns / ADV_SECOND, left_ns % ADV_SECOND}) > 0)
            return false;
    }
    return true;
}

void adv_trouble_end_launch(const struct adv_task *task, const char *message)
{
    sigset_t endings;

    /* They stay blocked, so that the launcher sees the caller's exit status and not a signal. */
    sigemptyset(&endings);
    sigaddset(&endings, SIGTERM);
    sigaddset(&endings, ADV_HELPER_DISMISSAL);
    sigprocmask(SIG_BLOCK, &endings, NULL);
    if (task->rank > 0 && !await_turn(task->rank, &endings))
        return;
    adv_log_error("%s", message);
    adv_job_end_step(task);
}

/* The directory may be the very trouble, so the claim is a name in the kernel: an abstract socket,
 * which nothing listens on and which goes with the process. */
static bool claim(const struct adv_task *task, const char *topic)
{
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool taken;

    snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "advmpi-%s-%s", task->launch, topic);
    if (fd < 0 || bind(fd, (struct sockaddr *)&name, sizeof name) == 0)
        return true;
    taken = errno == EADDRINUSE;
    close(fd);
    return !taken;
}

void adv_trouble_warn(const struct adv_task *task, const char *topic, const char *format, ...)
{
    char text[2048];
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    if (claim(task, topic))
        adv_log_error("%s", text);
}

void adv_trouble_linger(const struct adv_task *task)
{
    if (task->local_size != 1)
        adv_clock_sleep(500 * ADV_MS);
}
