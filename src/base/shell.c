#include "base/shell.h"

#include <signal.h>
#include <string.h>

#include "base/buffer.h"
#include "base/intern.h"
#include "base/memory.h"

static void append_word(struct adv_buffer *out, const char *text)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+./:,@%=";

    if (*text && !text[strspn(text, plain)]) {
        adv_buffer_append(out, text, strlen(text));
        return;
    }
    adv_buffer_append(out, "'", 1);
    for (const char *at = text; *at; at++)
        adv_buffer_append(out, *at == '\'' ? "'\\''" : at, *at == '\'' ? 4 : 1);
    adv_buffer_append(out, "'", 1);
}

const char *adv_shell_command(char *const *argv)
{
    struct adv_buffer line = {0};
    const char *text;

    for (char *const *word = argv; *word; word++) {
        adv_buffer_append(&line, " ", word != argv);
        append_word(&line, *word);
    }
    text = adv_intern(line.bytes);
    adv_buffer_free(&line);
    return text;
}

const char *adv_shell_word(const char *text)
{
    return adv_shell_command((char *[]){(char *)text, NULL});
}

const char *adv_shell_signal_name(int number)
{
    /* sigabbrev_np is newer than the glibc of many clusters. */
#define NAME(signal) [signal] = #signal
    static const char *const names[] = {
        NAME(SIGHUP),  NAME(SIGINT),  NAME(SIGQUIT), NAME(SIGILL),  NAME(SIGTRAP),
        NAME(SIGABRT), NAME(SIGBUS),  NAME(SIGFPE),  NAME(SIGKILL), NAME(SIGUSR1),
        NAME(SIGSEGV), NAME(SIGUSR2), NAME(SIGPIPE), NAME(SIGALRM), NAME(SIGTERM),
        NAME(SIGXCPU), NAME(SIGXFSZ), NAME(SIGPROF), NAME(SIGSYS),
    };

    if (number > 0 && (size_t)number < ADV_LENGTH(names) && names[number])
        return adv_intern(names[number]);
    return adv_intern_format("signal %d", number);
}
