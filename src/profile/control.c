#include "profile/control.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/intern.h"
#include "profile/pending.h"

#define NAME "control"
#define LOOKS_PER_SECOND 1000 /* of a whole launch */

struct adv_control adv_control_read(const char *pending)
{
    struct adv_control control = {0};
    struct adv_buffer text = {0};

    if (adv_pending_read(pending, NAME, &text) == 0) {
        char *at;
        unsigned long serial = strtoul(text.bytes, &at, 10);
        unsigned long command = strtoul(at, &at, 10);
        if (*at == '\n' && command < ADV_COMMAND_STATUS)
            control = (struct adv_control){(uint16_t)serial, (enum adv_command)command};
    }
    adv_buffer_free(&text);
    return control;
}

int adv_control_send(const char *pending, enum adv_command command, struct adv_error *err)
{
    const char *path = adv_intern_format("%s/" NAME, pending);
    const char *draft = adv_intern_format("%s.%" PRIx64, path, adv_hash_random());
    int serial = adv_control_read(pending).serial % UINT16_MAX + 1;
    int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool written = fd >= 0 && dprintf(fd, "%d %d\n", serial, command) > 0;

    if (fd >= 0 && close(fd) == 0 && written && rename(draft, path) == 0)
        return serial;
    adv_error_errno(err, "cannot write %s", path);
    unlink(draft);
    return -1;
}

int64_t adv_control_period_ns(int64_t ranks)
{
    int64_t period_ns = ranks * (ADV_SECOND / LOOKS_PER_SECOND);

    return period_ns > 250 * ADV_MS ? period_ns : 250 * ADV_MS;
}
