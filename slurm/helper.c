#include "slurm/helper.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/intern.h"

#define MAX_WORDS 5

static const char *location;

void adv_helper_locate(const char *path)
{
    location = path;
}

static const char *helper_path(void)
{
    char self[PATH_MAX] = "";

    if (!location && readlink("/proc/self/exe", self, sizeof self - 1) > 0) {
        *strrchr(self, '/') = '\0';
        location = adv_intern_format("%s/" ADV_HELPER_PROGRAM, self);
    }
    return location;
}

void adv_helper_ask(struct adv_helper *helper, const char *const *words)
{
    const char *argv[MAX_WORDS + 2] = {helper_path()};
    posix_spawn_file_actions_t actions;
    int ends[2];

    *helper = (struct adv_helper){0};
    for (size_t i = 0; i < MAX_WORDS && words[i]; i++)
        argv[i + 1] = words[i];
    if (!argv[0] || pipe2(ends, O_CLOEXEC) < 0)
        return;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    if (posix_spawn(&helper->pid, argv[0], &actions, NULL, (char *const *)argv, environ) == 0) {
        helper->fd = ends[0];
    } else {
        helper->pid = 0;
        close(ends[0]);
    }
    close(ends[1]);
    posix_spawn_file_actions_destroy(&actions);
}

/* False if time ran out first. */
static bool read_to_end(struct adv_helper *helper, int64_t deadline_ns)
{
    for (;;) {
        int64_t left_ms = (deadline_ns - adv_clock_ns()) / ADV_MS;
        int ready =
            poll(&(struct pollfd){helper->fd, POLLIN, 0}, 1, left_ms > 0 ? (int)left_ms : 0);
        char bytes[4096];
        ssize_t size;

        if (ready < 0 && errno == EINTR)
            continue;
        if (ready <= 0)
            return false;
        size = read(helper->fd, bytes, sizeof bytes);
        if (size <= 0)
            return true;
        adv_buffer_append(&helper->answer, bytes, (size_t)size);
    }
}

static bool split(const struct adv_buffer *answer, const char **fields, size_t count)
{
    size_t at = 0;

    for (size_t i = 0; i < count && at < answer->size; i++) {
        fields[i] = adv_intern(answer->bytes + at);
        at += strlen(answer->bytes + at) + 1;
    }
    return at < answer->size && strcmp(answer->bytes + at, ADV_HELPER_DONE) == 0;
}

bool adv_helper_await(struct adv_helper *helper, int64_t deadline_ns, const char **fields,
                      size_t count)
{
    bool whole;

    if (!helper->pid || !read_to_end(helper, deadline_ns))
        return false;
    whole = split(&helper->answer, fields, count);
    adv_helper_close(helper);
    return whole;
}

void adv_helper_close(struct adv_helper *helper)
{
    struct pollfd end = {.fd = helper->fd};

    if (!helper->pid)
        return;
    /* Only while it holds the pipe is the number surely still the helper's. It may be stuck on a
     * file system, so it is not waited for. */
    if (poll(&end, 1, 0) == 0)
        kill(helper->pid, SIGKILL);
    waitpid(helper->pid, NULL, WNOHANG);
    close(helper->fd);
    adv_buffer_free(&helper->answer);
    *helper = (struct adv_helper){0};
}
