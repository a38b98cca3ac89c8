#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "slurm/multiprog.h"

/* srun refuses a line of 16 KiB. Ranks cannot be continued, so they get half of one. */
enum { FOLD_COLUMN = 16000, RANKS_COLUMN = 8000, MAX_PLAIN_WORD = 256 };

struct writer {
    struct adv_buffer *file;
    size_t line_start;
};

static void fold_if_long(struct writer *writer, const char *fold)
{
    if (writer->file->size - writer->line_start < FOLD_COLUMN)
        return;
    adv_buffer_printf(writer->file, "%s", fold);
    writer->line_start = writer->file->size;
}

static bool is_plain(const char *word)
{
    for (const char *at = word; *at; at++) {
        if (!isalnum((unsigned char)*at) && !strchr("+,-./:=@_", *at))
            return false;
    }
    return *word && strlen(word) <= MAX_PLAIN_WORD;
}

/* Slurm garbles a quote that spans lines, so a fold closes it and opens another. */
static void write_word(struct writer *writer, const char *word)
{
    adv_buffer_printf(writer->file, " ");
    fold_if_long(writer, "\\\n");
    if (is_plain(word)) {
        adv_buffer_printf(writer->file, "%s", word);
        return;
    }
    adv_buffer_printf(writer->file, "'");
    for (const char *at = word; *at; at++) {
        fold_if_long(writer, "'\\\n'");
        if (*at == '\'')
            adv_buffer_printf(writer->file, "'\\''");
        else
            adv_buffer_append(writer->file, at, 1);
    }
    adv_buffer_printf(writer->file, "'");
}

/* Returns the first range that the line had no room for. */
static size_t write_line(struct adv_buffer *file, const struct adv_rankset *ranks, size_t next,
                         const char *const *argv)
{
    struct writer writer = {file, file->size};

    for (; next < ranks->count && file->size - writer.line_start < RANKS_COLUMN; next++) {
        const struct adv_rank_range *range = &ranks->ranges[next];

        adv_buffer_printf(file, "%s%" PRId64, file->size > writer.line_start ? "," : "",
                          range->first);
        if (range->last > range->first)
            adv_buffer_printf(file, "-%" PRId64, range->last);
    }
    for (; *argv; argv++)
        write_word(&writer, *argv);
    adv_buffer_printf(file, "\n");
    return next;
}

int adv_multiprog_write(struct adv_buffer *file, const struct adv_rankset *ranks,
                        const char *const *argv, struct adv_error *err)
{
    for (size_t i = 0; argv[i]; i++) {
        if (strchr(argv[i], '\n'))
            return adv_error_set(err, "a multi-prog file cannot hold the line break in '%.200s'",
                                 argv[i]);
        if (i == ADV_MULTIPROG_MAX_WORDS)
            return adv_error_set(err, "srun keeps only %d words of a line, advmpi's included",
                                 ADV_MULTIPROG_MAX_WORDS);
    }
    for (size_t next = 0; next < ranks->count;) {
        next = write_line(file, ranks, next, argv);
        if (file->size > ADV_MULTIPROG_MAX_BYTES)
            return adv_error_set(err, "srun takes no multi-prog file of more than %d bytes",
                                 ADV_MULTIPROG_MAX_BYTES);
    }
    return 0;
}
