#include "mpi/comm.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

enum { WORLD_RANK_BIAS = 2 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int attribute = MPI_KEYVAL_INVALID;
static _Atomic uint64_t comms_freed;

static void free_facts(struct adv_comm *facts)
{
    free(facts->absent);
    free((void *)facts->world_ranks);
    free(facts);
}

static int comm_ended(MPI_Comm comm, int key, void *facts, void *state)
{
    (void)comm;
    (void)key;
    (void)state;
    comms_freed++;
    free_facts(facts);
    return MPI_SUCCESS;
}

static bool learn_grid(struct adv_comm *facts, MPI_Comm comm)
{
    int dimensions = 0;

    adv_mpi.Cartdim_get(comm, &dimensions);
    facts->sources = facts->destinations = 2 * dimensions;
    facts->absent = calloc((size_t)facts->sources + 1, sizeof *facts->absent);
    if (!facts->absent)
        return false;
    for (int i = 0; i < facts->sources; i += 2) {
        int below;
        int above;

        adv_mpi.Cart_shift(comm, i / 2, 1, &below, &above);
        facts->absent[i] = below == MPI_PROC_NULL;
        facts->absent[i + 1] = above == MPI_PROC_NULL;
    }
    return true;
}

static bool learn_neighbors(struct adv_comm *facts, MPI_Comm comm)
{
    int topology = MPI_UNDEFINED;
    int weighted;

    adv_mpi.Topo_test(comm, &topology);
    if (topology == MPI_CART)
        return learn_grid(facts, comm);
    if (topology == MPI_GRAPH) {
        adv_mpi.Graph_neighbors_count(comm, facts->rank, &facts->sources);
        facts->destinations = facts->sources;
    } else if (topology == MPI_DIST_GRAPH) {
        adv_mpi.Dist_graph_neighbors_count(comm, &facts->sources, &facts->destinations, &weighted);
    }
    return true;
}

static struct adv_comm *learn(MPI_Comm comm)
{
    struct adv_comm *facts = calloc(1, sizeof *facts);
    int inter = 0;

    if (!facts)
        return NULL;
    adv_mpi.Comm_test_inter(comm, &inter);
    adv_mpi.Comm_rank(comm, &facts->rank);
    adv_mpi.Comm_size(comm, &facts->size);
    facts->inter = inter;
    facts->peers = facts->size;
    if (inter)
        adv_mpi.Comm_remote_size(comm, &facts->peers);
    facts->world_ranks = calloc((size_t)facts->peers + 1, sizeof *facts->world_ranks);
    if (facts->world_ranks && learn_neighbors(facts, comm) &&
        adv_mpi.Comm_set_attr(comm, attribute, facts) == MPI_SUCCESS)
        return facts;
    free_facts(facts);
    return NULL;
}

static struct adv_comm *recall(MPI_Comm comm)
{
    int saved_errno = errno;
    struct adv_comm *facts = NULL;
    int found = 0;

    pthread_mutex_lock(&lock);
    if (attribute == MPI_KEYVAL_INVALID)
        adv_mpi.Comm_create_keyval(adv_attribute_not_copied, comm_ended, &attribute, NULL);
    if (attribute != MPI_KEYVAL_INVALID) {
        adv_mpi.Comm_get_attr(comm, attribute, (void *)&facts, &found);
        if (!found)
            facts = learn(comm);
    }
    pthread_mutex_unlock(&lock);
    errno = saved_errno;
    return facts;
}

const struct adv_comm *adv_comm_of(struct adv_thread *thread, MPI_Comm comm)
{
    struct adv_cached_comm *cached =
        &thread->comms[adv_index_hash((uintptr_t)comm) % ADV_CACHED_COMMS];
    uint64_t freed = comms_freed;

    if (cached->comm != comm || cached->comms_freed != freed)
        *cached = (struct adv_cached_comm){comm, freed, recall(comm)};
    return cached->facts;
}

/* One rank at a time: Open MPI searches the world for each, and most ranks have few peers. */
static int translate(MPI_Comm comm, bool inter, int rank)
{
    int saved_errno = errno;
    int has_world = 0;
    int world_rank = MPI_UNDEFINED;
    MPI_Group peers;
    MPI_Group world;

    adv_mpi.Initialized(&has_world);
    if (!has_world)
        return -1;
    (inter ? adv_mpi.Comm_remote_group : adv_mpi.Comm_group)(comm, &peers);
    adv_mpi.Comm_group(MPI_COMM_WORLD, &world);
    adv_mpi.Group_translate_ranks(peers, 1, &rank, world, &world_rank);
    adv_mpi.Group_free(&peers);
    adv_mpi.Group_free(&world);
    errno = saved_errno;
    return world_rank == MPI_UNDEFINED ? -1 : world_rank;
}

int adv_comm_world_rank(struct adv_thread *thread, MPI_Comm comm, int rank)
{
    const struct adv_comm *facts = adv_comm_of(thread, comm);
    int known;

    if (!facts || rank < 0 || rank >= facts->peers)
        return -1;
    known = facts->world_ranks[rank];
    if (!known) {
        known = translate(comm, facts->inter, rank) + WORLD_RANK_BIAS;
        facts->world_ranks[rank] = known;
    }
    return known - WORLD_RANK_BIAS;
}
