/* The input is a list for --ranks, and on a second line the name of a host. */
#include "slurm/ranklist.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "tests/fuzz/target.h"

#define WORLD_SIZE 20

static void examine(const struct adv_ranklist *list, const char *host)
{
    struct adv_rank_place place = {.world_size = WORLD_SIZE, .host = host};
    int64_t anywhere = adv_ranklist_count(list, WORLD_SIZE);
    int64_t here = 0;
    struct adv_error err;

    for (; place.rank < WORLD_SIZE; place.rank++) {
        place.first_on_node = place.rank % 4 == 0;
        here += adv_ranklist_selects(list, &place);
    }
    if (adv_ranklist_has_hosts(list) || adv_ranklist_has_per_node(list))
        assert(here >= anywhere);
    else if (adv_ranklist_check(list, WORLD_SIZE, &err) == 0)
        assert(here == anywhere && here > 0);
    adv_ranklist_check(list, -1, &err);
    adv_ranklist_check_nodes(list, "n[08-11],rack[1-2]-gpu[0-1],login.site", &err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = memcpy(adv_alloc(size + 1, 1), data, size);
    char *host = text;
    struct adv_error err = {0};
    struct adv_ranklist *list = adv_ranklist_parse(strsep(&host, "\n"), &err);

    assert(list || err.text[0]);
    if (list)
        examine(list, host);
    adv_ranklist_free(list);
    free(text);
    return 0;
}
