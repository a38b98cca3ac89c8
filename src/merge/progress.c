#include "merge/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"

#define FIRST_NS (500 * ADV_MS)
#define REDRAW_NS (100 * ADV_MS)

void adv_progress_step(struct adv_progress *progress, const char *what, size_t done, size_t total)
{
    int64_t now_ns = adv_clock_ns();

    if (progress->next_ns == 0)
        progress->next_ns = now_ns + FIRST_NS;
    if (now_ns < progress->next_ns)
        return;
    progress->next_ns = now_ns + REDRAW_NS;
    if (progress->draft)
        adv_draft_keep_alive(progress->draft);
    if (adv_log_shows(ADV_LOG_NORMAL) && isatty(STDERR_FILENO)) {
        fprintf(stderr, "\radvmpi: merging: %s %zu of %zu\033[K", what, done + 1, total);
        progress->shown = true;
    }
}

void adv_progress_end(struct adv_progress *progress)
{
    if (progress->shown)
        fputs("\r\033[K", stderr);
    progress->shown = false;
}
