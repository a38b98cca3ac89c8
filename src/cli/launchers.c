#include "cli/launchers.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "base/buffer.h"
#include "base/memory.h"

/* Lists of words between spaces; options are without their dashes. They only place advmpi in the
 * suggested line, so the common options are enough. */
static const struct launcher {
    const char *names;
    const char *with_one_value;
    const char *with_two_values;
} launchers[] = {
    {"srun",
     "A C D G J M c d e i m o p q t w x account chdir constraint cpu-bind distribution error "
     "exclude export gres hint input job-name mem-bind mpi nodelist output partition qos "
     "reservation",
     ""},
    {"mpirun mpiexec orterun prterun prun oshrun mpirun_rsh aprun jsrun ibrun",
     "H f x bind-to bootstrap host hostfile hosts iface launcher machinefile map-by "
     "output-filename path prefix rank-by rankfile rf wd wdir",
     "env genv gmca mca"},
};

static bool is_listed(const char *list, const char *word, size_t size)
{
    while (*list) {
        size_t length = strcspn(list, " ");

        if (length == size && memcmp(list, word, size) == 0)
            return true;
        list += length + (list[length] == ' ');
    }
    return false;
}

static const struct launcher *find_launcher(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    size_t size = strcspn(name, ".");
    const char *flavour = name + size;

    /* mpirun.openmpi is a launcher, while mpirun.sh is somebody's script. */
    if (*flavour && !is_listed(".openmpi .mpich .hydra .gforker", flavour, strlen(flavour)))
        return NULL;
    for (size_t i = 0; i < ADV_LENGTH(launchers); i++) {
        if (is_listed(launchers[i].names, name, size))
            return &launchers[i];
    }
    return NULL;
}

static bool is_number(const char *word)
{
    return isdigit((unsigned char)word[0]) && !word[strspn(word, "0123456789:-,KMGT")];
}

/* The first of words that is neither an option of the launcher nor the value of one. */
static char *const *skip_options(const struct launcher *launcher, char *const *words)
{
    while (*words && **words == '-') {
        const char *name = *words + strspn(*words, "-");
        int values = 0;

        words++;
        if (is_listed(launcher->with_two_values, name, strlen(name)))
            values = 2;
        else if (is_listed(launcher->with_one_value, name, strlen(name)) ||
                 (*words && is_number(*words)))
            values = 1;
        for (; values > 0 && *words; values--)
            words++;
    }
    return words;
}

static void append_quoted(struct adv_buffer *line, const char *word)
{
    bool plain = *word != '\0';

    for (const char *at = word; *at; at++)
        plain &= !isascii(*at) || isalnum((unsigned char)*at) || strchr("%+,-./:=@_", *at);
    if (plain) {
        adv_buffer_printf(line, " %s", word);
        return;
    }
    adv_buffer_printf(line, " '");
    for (const char *at = word; *at; at++) {
        if (*at == '\'')
            adv_buffer_printf(line, "'\\''");
        else
            adv_buffer_append(line, at, 1);
    }
    adv_buffer_printf(line, "'");
}

/* Up to end, or to the final NULL. */
static void append_words(struct adv_buffer *line, char *const *words, char *const *end)
{
    for (; words != end && *words; words++)
        append_quoted(line, *words);
}

int adv_launchers_refuse(char *const *argv, char *const *program, struct adv_error *err)
{
    const struct launcher *launcher = find_launcher(program[0]);
    struct adv_buffer line = {0};
    char *const *launched;

    if (!launcher)
        return 0;
    launched = skip_options(launcher, program + 1);
    adv_buffer_printf(&line, "%.200s is a launcher, and advmpi goes inside it:", program[0]);
    append_words(&line, program, launched);
    append_words(&line, argv, program);
    append_words(&line, launched, NULL);
    if (!*launched)
        append_quoted(&line, "PROGRAM");

    /* A command that was cut must not look whole. */
    adv_error_set(err, "%.1000s%s", line.bytes, line.size > 1000 ? " ..." : "");
    adv_buffer_free(&line);
    return -1;
}
