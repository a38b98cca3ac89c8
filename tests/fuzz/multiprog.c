/* The input is a file for --multi-prog. */
#include "slurm/multiprog.h"

#include <string.h>

#include "tests/fuzz/target.h"

#define WORLD_SIZE 4

static void check_written_back(char **argv)
{
    struct adv_rankset ranks = {0};
    struct adv_buffer file = {0};
    struct adv_multiprog_command again;
    struct adv_error err;

    adv_rankset_add(&ranks, 0, 0);
    if (adv_multiprog_write(&file, &ranks, (const char *const *)argv, &err) == 0) {
        int rc = adv_multiprog_parse(file.bytes, file.size, 0, 1, &again, &err);
        size_t i = 0;

        assert(rc == 0);
        for (; argv[i]; i++)
            assert(again.argv[i] && strcmp(again.argv[i], argv[i]) == 0);
        assert(!again.argv[i]);
        adv_multiprog_command_free(&again);
    }
    adv_buffer_free(&file);
    adv_rankset_free(&ranks);
}

static bool parses(const uint8_t *data, size_t size, int64_t rank, int64_t world_size)
{
    struct adv_multiprog_command command;
    struct adv_error err = {0};

    if (adv_multiprog_parse((const char *)data, size, rank, world_size, &command, &err) < 0) {
        assert(err.text[0] && !command.argv);
        return false;
    }
    assert(command.argv && command.argv[0][0] && command.line > 0);
    check_written_back(command.argv);
    adv_multiprog_command_free(&command);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    bool first = parses(data, size, 0, WORLD_SIZE);
    bool last = parses(data, size, WORLD_SIZE - 1, WORLD_SIZE);

    /* A rank that fails alone leaves the others hanging. */
    assert(first == last);
    parses(data, size, 1, -1);
    return 0;
}
