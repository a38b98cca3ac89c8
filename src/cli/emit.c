#include "cli/emit.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "cli/status.h"
#include "slurm/multiprog.h"
#include "slurm/ranklist.h"

enum { MAX_TASKS = 10000000 };

/* With ranks, the command makes the choice itself when it runs. */
static const char **collecting_command(const struct adv_options *options, const char *self,
                                       const char *ranks)
{
    size_t program_words = 0;
    size_t count = 0;
    const char **argv;

    while (options->program[program_words])
        program_words++;
    argv = adv_alloc(options->passed_on.count + program_words + 5, sizeof *argv);
    argv[count++] = self;
    for (size_t i = 0; i < options->passed_on.count; i++)
        argv[count++] = options->passed_on.items[i];
    if (ranks) {
        argv[count++] = "--ranks";
        argv[count++] = ranks;
    }
    argv[count++] = "--";
    for (size_t i = 0; i < program_words; i++)
        argv[count++] = options->program[i];
    return argv;
}

static int write_file(const struct adv_options *options, const char *self,
                      const struct adv_ranklist *list, struct adv_buffer *file,
                      struct adv_error *err)
{
    /* Where the ranks will run is not known yet. */
    bool deferred = adv_ranklist_has_hosts(list) || adv_ranklist_has_per_node(list);
    const char **command = collecting_command(options, self, deferred ? options->ranks : NULL);
    struct adv_rank_place place = {.world_size = options->ntasks};
    struct adv_rankset chosen = {0};
    struct adv_rankset bare = {0};
    int rc;

    /* With more ranges than bytes the file is too large already, and the writer will say so. */
    for (; place.rank < options->ntasks && chosen.count < ADV_MULTIPROG_MAX_BYTES; place.rank++)
        adv_rankset_add(deferred || adv_ranklist_selects(list, &place) ? &chosen : &bare,
                        place.rank, place.rank);
    rc = adv_multiprog_write(file, &chosen, command, err);
    if (rc == 0)
        rc = adv_multiprog_write(file, &bare, (const char *const *)options->program, err);
    adv_rankset_free(&chosen);
    adv_rankset_free(&bare);
    free(command);
    return rc;
}

int adv_emit_multi_prog(const struct adv_options *options, const char *self)
{
    struct adv_error err;
    struct adv_ranklist *list = adv_ranklist_parse(options->ranks ? options->ranks : "all", &err);
    struct adv_buffer file = {0};
    int status = ADV_STATUS_USAGE;

    if (options->ntasks > MAX_TASKS) {
        adv_log_error("--ntasks: there can be at most %d", MAX_TASKS);
    } else if (!list || adv_ranklist_check(list, options->ntasks, &err) < 0) {
        adv_log_error("--ranks: %s", err.text);
    } else if (write_file(options, self, list, &file, &err) < 0) {
        adv_log_error("%s; use srun advmpi --ranks LIST, which needs no file", err.text);
    } else if (adv_file_write_all(STDOUT_FILENO, file.bytes, file.size) < 0) {
        adv_error_errno(&err, "cannot write the multi-prog file");
        adv_log_error("%s", err.text);
        status = ADV_STATUS_FAILURE;
    } else {
        status = ADV_STATUS_SUCCESS;
    }
    adv_ranklist_free(list);
    adv_buffer_free(&file);
    return status;
}
