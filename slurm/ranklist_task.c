#include "slurm/ranklist_task.h"

#include <stdlib.h>
#include <string.h>

#include "base/intern.h"
#include "slurm/hostlist.h"

/* Slurm's name for this node, or NULL. Hydra copies the batch script's to all nodes. */
static const char *node_name(const struct adv_task *task)
{
    bool stale = getenv("MPI_LOCALNRANKS") && task->local_size != task->size;

    return stale ? NULL : adv_intern(getenv("SLURMD_NODENAME"));
}

static bool on_one_node(const struct adv_task *task)
{
    return task->size > 0 && task->local_size == task->size;
}

/* In a heterogeneous step, some variables describe only the task's own component. */
static bool in_plain_step(const struct adv_task *task)
{
    return task->launcher == ADV_LAUNCHER_SRUN && !getenv("SLURM_HET_SIZE");
}

/* A host list with all the names of all the launch's nodes, or NULL if they are not known. */
static const char *known_nodes(const struct adv_task *task)
{
    const char *node = node_name(task);
    bool one_name = !node || adv_hostlist_has(task->host, node);
    const char *nodes = NULL;

    if (on_one_node(task))
        nodes = one_name ? task->host : adv_intern_format("%s,%s", task->host, node);
    else if (in_plain_step(task) && one_name)
        nodes = getenv("SLURM_STEP_NODELIST");
    return nodes && adv_hostlist_check(nodes, NULL) == 0 ? nodes : NULL;
}

static int check(const struct adv_ranklist *list, const struct adv_task *task,
                 struct adv_error *err)
{
    bool can_tell = adv_ranklist_has_hosts(list) && adv_hostlist_check(task->host, NULL) == 0;
    const char *nodes = can_tell ? known_nodes(task) : NULL;

    if (adv_ranklist_has_per_node(list) && task->local_rank < 0)
        return adv_error_set(err, "'per-node': this launcher does not number a node's ranks");
    if (nodes && adv_ranklist_check_nodes(list, nodes, err) < 0)
        return -1;
    return adv_ranklist_check(list, task->size, err);
}

static int64_t expected_ranks(const struct adv_ranklist *list, const struct adv_task *task)
{
    int64_t count = adv_ranklist_count(list, task->size);
    int64_t nodes = in_plain_step(task) ? adv_task_number("SLURM_STEP_NUM_NODES") : -1;

    if (task->size < 0 || adv_ranklist_has_hosts(list))
        return task->size;
    if (!adv_ranklist_has_per_node(list))
        return count;
    if (on_one_node(task))
        return count +
               !adv_ranklist_selects(list, &(struct adv_rank_place){.world_size = task->size});
    return count == 0 && nodes > 0 ? nodes : task->size;
}

int adv_ranklist_choose(const char *text, const struct adv_task *task,
                        struct adv_rank_choice *choice, struct adv_error *err)
{
    struct adv_ranklist *list = adv_ranklist_parse(text, err);
    struct adv_rank_place place = {task->rank, task->size, task->local_rank == 0, task->host};
    int rc = list ? check(list, task, err) : -1;

    if (rc == 0) {
        choice->selected = adv_ranklist_selects(list, &place);
        place.host = node_name(task);
        choice->selected |= adv_ranklist_selects(list, &place);
        choice->expected_ranks = choice->selected ? expected_ranks(list, task) : task->size;
    }
    adv_ranklist_free(list);
    return rc;
}
