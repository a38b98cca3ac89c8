#include <stdio.h>
#include <string.h>

#include "base/buffer.h"
#include "base/intern.h"
#include "slurm/hostlist.h"
#include "slurm/ranklist.h"
#include "tests/unit/runner.h"

enum { MAX_WORLD = 200, PER_NODE = 4 };

static struct adv_error err;

static bool refuses(const char *text, int64_t world_size, const char *reason)
{
    struct adv_ranklist *list = adv_ranklist_parse(text, &err);
    bool refused = !list || adv_ranklist_check(list, world_size, &err) < 0;

    adv_ranklist_free(list);
    return refused && strstr(err.text, reason);
}

/* Appends an item, and marks its ranks. Rank r runs on node r / PER_NODE. */
static void add_random_item(struct adv_buffer *text, int size, bool *marked)
{
    int first = (int)test_random((uint64_t)size);
    int last = first + (int)test_random((uint64_t)(size - first));
    int step = 1;

    switch (test_random(6)) {
    case 0:
        adv_buffer_printf(text, "%d", last = first);
        break;
    case 1:
        adv_buffer_printf(text, "%d-%d", first, last);
        break;
    case 2:
        step += (int)test_random(9);
        adv_buffer_printf(text, "%d-%d:%d", first, last, step);
        break;
    case 3:
        adv_buffer_printf(text, "last");
        first = last = size - 1;
        break;
    case 4:
        adv_buffer_printf(text, "per-node");
        first = 0, last = size - 1, step = PER_NODE;
        break;
    default:
        adv_buffer_printf(text, "node:x,n[%02d-%02d,99]", first / PER_NODE, last / PER_NODE);
        first -= first % PER_NODE;
        last += PER_NODE - 1 - last % PER_NODE;
    }
    for (int rank = first; rank <= last; rank += step)
        marked[rank] = true;
}

TEST(a_random_list_selects_the_union_of_its_items)
{
    for (int round = 0; round < 2000; round++) {
        int size = 1 + (int)test_random(MAX_WORLD);
        bool marked[MAX_WORLD] = {0};
        struct adv_buffer text = {0};
        struct adv_ranklist *list;
        int64_t count = 0;

        for (uint64_t items = 1 + test_random(4); items > 0; items--) {
            add_random_item(&text, size, marked);
            adv_buffer_append(&text, ",", items > 1);
        }
        list = adv_ranklist_parse(text.bytes, &err);
        CU_ASSERT_FATAL(list && adv_ranklist_check(list, size, &err) == 0);
        for (int rank = 0; rank < size; rank++) {
            struct adv_rank_place place = {rank, size, rank % PER_NODE == 0,
                                           adv_intern_format("n%02d", rank / PER_NODE)};

            CU_ASSERT_FATAL(adv_ranklist_selects(list, &place) == marked[rank]);
            count += marked[rank];
        }
        if (!adv_ranklist_has_hosts(list) && !adv_ranklist_has_per_node(list))
            CU_ASSERT(adv_ranklist_count(list, size) == count);
        adv_ranklist_free(list);
        adv_buffer_free(&text);
    }
}

TEST(random_text_is_a_list_or_gets_a_reason)
{
    static const char *const pieces[] = {"0", "17",    "-", ":", ",",   "[",
                                         "]", "node:", "n", " ", "all", "99999999999999999999"};

    for (int round = 0; round < 20000; round++) {
        struct adv_buffer text = {0};
        struct adv_ranklist *list;

        for (uint64_t count = 1 + test_random(7); count > 0; count--)
            adv_buffer_printf(&text, "%s", pieces[test_random(12)]);
        err.text[0] = '\0';
        list = adv_ranklist_parse(text.bytes, &err);
        CU_ASSERT(list ? adv_ranklist_check_nodes(list, "n[0-17]", &err) == 0 ||
                             adv_ranklist_has_hosts(list)
                       : err.text[0] == '\'');
        adv_ranklist_free(list);
        adv_buffer_free(&text);
    }
}

TEST(a_bad_item_is_named)
{
    CU_ASSERT(refuses("", 4, "empty"));
    CU_ASSERT(refuses("0,,1", 4, "empty"));
    CU_ASSERT(refuses("0,-1", 4, "'-1'"));
    CU_ASSERT(refuses("0,lsat", 4, "'lsat'"));
    CU_ASSERT(refuses("3-1", 4, "backwards"));
    CU_ASSERT(refuses("0-3:0", 4, "step"));
    CU_ASSERT(refuses("0,4", 4, "'4' is out of range"));
    CU_ASSERT(refuses("0-99999999999", 4, "'0-99999999999' is out of range"));
    CU_ASSERT(refuses("99999999999999999999", 4, "too large"));
    CU_ASSERT(refuses("last", -1, "not known"));
    CU_ASSERT(refuses("node:", 4, "missing"));
    CU_ASSERT(refuses("node:n[1-", 4, "'node:n[1-'"));
}

TEST(hosts_match_with_their_padding_and_in_any_domain)
{
    CU_ASSERT(adv_hostlist_has("n[08-10]", "n09"));
    CU_ASSERT(!adv_hostlist_has("n[08-10]", "n9"));
    CU_ASSERT(!adv_hostlist_has("n[8-10]", "n09"));
    CU_ASSERT(!adv_hostlist_has("n1", "n10"));
    CU_ASSERT(adv_hostlist_has("a,r[1-2]n1[0-3]", "r2n13"));
    CU_ASSERT(adv_hostlist_has("n[0-999999999999]", "N77.site.org"));
    CU_ASSERT(adv_hostlist_has("n[1-2].site.org", "n2"));
    CU_ASSERT(!adv_hostlist_has("n2.site.org", "n2.other.org"));
    CU_ASSERT(adv_hostlist_meets("r2n03", "a,r[1-2]n[01,03-04]"));
    CU_ASSERT(!adv_hostlist_meets("r2n02", "a,r[1-2]n[01,03-04]"));
}
