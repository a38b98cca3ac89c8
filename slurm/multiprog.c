#include "slurm/multiprog.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"

#define SPACES " \t\r\v\f"
#define DIGITS "0123456789"
#define UTF8_MARK "\xef\xbb\xbf"

enum { MAX_FILE_BYTES = 16 << 20 };

/* Ranks that a line has named. */
struct claim {
    int64_t first;
    int64_t last;
    int line;
};

struct reader {
    char *rest;
    const char *line_ends;
    int line;       /* the number of the last one taken */
    bool continued; /* it ends in a backslash */

    int64_t rank;
    int64_t world_size;
    int star_line; /* 0 before a '*' */
    struct claim *claims;
    size_t claim_count;
    size_t claim_capacity;
    struct adv_error *err;
};

/* The next line that is not empty, or NULL. */
static char *take_line(struct reader *reader)
{
    char *line;

    while ((line = strsep(&reader->rest, reader->line_ends))) {
        size_t size = strlen(line);

        reader->line++;
        if (size && line[size - 1] == '\r')
            line[--size] = '\0';
        if (size) {
            reader->continued = line[size - 1] == '\\';
            return line;
        }
    }
    reader->continued = false;
    return NULL;
}

static int read_claim(struct reader *reader, const char *item, struct claim *claim)
{
    const char *dash = item + strspn(item, DIGITS);
    const char *end = *dash == '-' ? dash + 1 + strspn(dash + 1, DIGITS) : dash;

    if (dash == item || *end)
        return adv_error_set(reader->err, "'%.200s' is not a rank N, a range N-M or a lone *",
                             item);
    claim->first = strtoll(item, NULL, 10);
    claim->last = *dash ? strtoll(dash + 1, NULL, 10) : claim->first;
    claim->line = reader->line;
    if (claim->last < claim->first)
        return adv_error_set(reader->err, "the range '%.200s' runs backwards", item);
    if (reader->world_size >= 0 && claim->last >= reader->world_size)
        return adv_error_set(reader->err,
                             "'%.200s' is out of range: the job's last rank is %" PRId64, item,
                             reader->world_size - 1);
    if (claim->last > INT32_MAX)
        return adv_error_set(reader->err, "'%.200s' is out of range", item);
    return 0;
}

/* Sets offset to the place of our rank in the list, or to -1. */
static int read_ranks(struct reader *reader, char *list, int64_t *offset)
{
    int64_t passed = 0;

    *offset = -1;
    if (strcmp(list, "*") == 0) {
        reader->star_line = reader->line;
        *offset = reader->rank;
        return 0;
    }
    if (reader->star_line)
        return adv_error_set(reader->err, "no ranks may follow the * of line %d",
                             reader->star_line);
    for (const char *item; (item = strsep(&list, ","));) {
        struct claim claim = {0};

        if (!*item)
            continue;
        if (read_claim(reader, item, &claim) < 0)
            return -1;
        if (reader->rank >= claim.first && reader->rank <= claim.last)
            *offset = passed + reader->rank - claim.first;
        passed += claim.last - claim.first + 1;
        reader->claims = adv_grow(reader->claims, &reader->claim_capacity, reader->claim_count + 1,
                                  sizeof claim);
        reader->claims[reader->claim_count++] = claim;
    }
    return 0;
}

/* Returns what follows the closing quote. Of a quote that spans lines, Slurm keeps the first. */
static const char *read_quote(struct reader *reader, const char *at, struct adv_buffer *word)
{
    adv_buffer_append(word, at, strcspn(at, "'"));
    while (at && !strchr(at, '\''))
        at = reader->continued ? take_line(reader) : NULL;
    if (at)
        return strchr(at, '\'') + 1;
    adv_error_set(reader->err, "a single quote is not closed");
    return NULL;
}

/* Returns what follows the word, or NULL. */
static const char *read_word(struct reader *reader, const char *at, int64_t offset,
                             struct adv_buffer *word)
{
    adv_buffer_append(word, "", 0);
    while (at && *at && !strchr(SPACES, *at)) {
        char c = *at++;

        if (c == '\'') {
            at = read_quote(reader, at, word);
        } else if (c == '%' && !*at) {
            /* Slurm would read on past the end of the line. */
            adv_error_set(reader->err, "it ends in a lone %%; write '%%' in single quotes");
            at = NULL;
        } else if (c == '%') {
            if (*at == 't' || *at == 'o')
                adv_buffer_printf(word, "%" PRId64, *at == 't' ? reader->rank : offset);
            at++;
        } else if (c == '\\' && !*at) {
            at = take_line(reader);
            at = at ? at : "";
        } else {
            adv_buffer_append(word, c == '\\' ? at++ : &c, 1);
        }
    }
    return at;
}

static int read_command(struct reader *reader, const char *at, int64_t offset,
                        struct adv_multiprog_command *command)
{
    size_t count = 0;
    size_t capacity = 0;

    while (at && *(at += strspn(at, SPACES))) {
        struct adv_buffer word = {0};

        at = read_word(reader, at, offset, &word);
        command->argv = adv_grow(command->argv, &capacity, count + 2, sizeof *command->argv);
        command->argv[count++] = word.bytes;
    }
    if (!at)
        return -1;
    return count && *command->argv[0] ? 0 : adv_error_set(reader->err, "it names no program");
}

static int read_record(struct reader *reader, char *at, struct adv_multiprog_command *ours)
{
    struct adv_multiprog_command command = {.line = reader->line};
    char *ranks = strsep(&at, SPACES);
    int64_t offset;
    int rc = read_ranks(reader, ranks, &offset);

    if (rc == 0)
        rc = read_command(reader, at ? at : "", offset, &command);
    if (rc < 0)
        adv_error_prefix(reader->err, "line %d", command.line);
    if (rc == 0 && offset >= 0 && !ours->argv)
        *ours = command;
    else
        adv_multiprog_command_free(&command);
    return rc;
}

static int compare_claims(const void *left, const void *right)
{
    const struct claim *a = left;
    const struct claim *b = right;

    return a->first != b->first ? (a->first > b->first) - (a->first < b->first) : a->line - b->line;
}

static int refuse_gap(const struct reader *reader, int64_t rank)
{
    return adv_error_set(reader->err, "no line is for rank %" PRId64, rank);
}

static int check_claims(struct reader *reader)
{
    const struct claim *claims = reader->claims;
    int64_t next = 0;

    if (!claims)
        return reader->star_line ? 0 : adv_error_set(reader->err, "it names no ranks or programs");
    qsort(reader->claims, reader->claim_count, sizeof *claims, compare_claims);
    for (size_t i = 0; i < reader->claim_count; next = claims[i++].last + 1) {
        if (claims[i].first < next)
            return adv_error_set(reader->err, "line %d: rank %" PRId64 " is also on line %d",
                                 claims[i].line, claims[i].first, claims[i - 1].line);
        if (claims[i].first > next && !reader->star_line)
            return refuse_gap(reader, next);
    }
    if (!reader->star_line && (next < reader->world_size || next <= reader->rank))
        return refuse_gap(reader, next);
    return 0;
}

static int read_records(struct reader *reader, struct adv_multiprog_command *ours)
{
    for (char *line; (line = take_line(reader));) {
        line += strspn(line, SPACES);
        if (*line && *line != '#' && read_record(reader, line, ours) < 0)
            return -1;
        /* Also after a comment or an escaped backslash, the next line starts no record. */
        while (reader->continued)
            take_line(reader);
    }
    return check_claims(reader);
}

int adv_multiprog_parse(const char *bytes, size_t size, int64_t rank, int64_t world_size,
                        struct adv_multiprog_command *command, struct adv_error *err)
{
    struct reader reader = {.rank = rank, .world_size = world_size, .err = err};
    char *text;
    int rc;

    *command = (struct adv_multiprog_command){0};
    if (size && memchr(bytes, '\0', size))
        return adv_error_set(err, "it is UTF-16 or not text at all; save it as UTF-8");
    text = adv_alloc(size + 1, 1);
    if (size)
        memcpy(text, bytes, size);
    reader.rest = text + (strncmp(text, UTF8_MARK, strlen(UTF8_MARK)) ? 0 : strlen(UTF8_MARK));
    reader.line_ends = strchr(text, '\n') ? "\n" : "\r";
    rc = read_records(&reader, command);
    if (rc < 0)
        adv_multiprog_command_free(command);
    free(reader.claims);
    free(text);
    return rc;
}

int adv_multiprog_read(const char *path, int64_t rank, int64_t world_size,
                       struct adv_multiprog_command *command, struct adv_error *err)
{
    struct adv_buffer file = {0};
    int rc;

    if (adv_file_read(path, MAX_FILE_BYTES, &file) < 0)
        rc = adv_error_errno(err, "cannot read %s", path);
    else if ((rc = adv_multiprog_parse(file.bytes, file.size, rank, world_size, command, err)) < 0)
        adv_error_prefix(err, "%s", path);
    adv_buffer_free(&file);
    return rc;
}

void adv_multiprog_command_free(struct adv_multiprog_command *command)
{
    for (char **word = command->argv; word && *word; word++)
        free(*word);
    free(command->argv);
    command->argv = NULL;
}
