#include "mpi/place.h"

#include "mpi/bind.h"
#include "mpi/region.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct adv_index sites; /* struct adv_shared_site, by adv_place_key; for all threads */

static void *dropped(void)
{
    adv_region->dropped_calls++;
    return NULL;
}

static struct adv_shared_site *new_site(uint64_t key)
{
    const struct adv_function *function = &adv_functions[key >> ADV_PLACE_ADDRESS_BITS];
    struct adv_shared_site *site;
    int32_t row = -1;

    if (adv_index_reserve(&sites))
        row = adv_region_take(&adv_region->site_count, ADV_SHARED_SITES);
    if (row < 0)
        return NULL;
    site = &adv_region->sites[row];
    site->family = function->family;
    site->pid = getpid();
    site->return_address = key & ((UINT64_C(1) << ADV_PLACE_ADDRESS_BITS) - 1);
    snprintf(site->call, sizeof site->call, "%s", function->name);
    atomic_store_explicit(&site->ready, 1, memory_order_release);
    adv_index_add(&sites, key, site);
    return site;
}

struct adv_place *adv_place_new(struct adv_thread *thread, uint64_t key)
{
    struct adv_shared_site *site;
    struct adv_place *place = NULL;

    pthread_mutex_lock(&lock);
    site = adv_index_find(&sites, key);
    if (!site)
        site = new_site(key);
    pthread_mutex_unlock(&lock);

    if (site && adv_index_reserve(&thread->places))
        place = adv_guest_calloc(1, sizeof *place);
    if (!place)
        return dropped();
    place->site = (uint32_t)(site - adv_region->sites);
    place->key = key;
    place->thread = thread;
    adv_index_add(&thread->places, key, place);
    return place;
}

struct adv_shared_counter *adv_place_new_counter(struct adv_place *place, unsigned size_class)
{
    int32_t row = adv_region_take(&adv_region->counter_count, ADV_SHARED_COUNTERS);
    struct adv_shared_counter *counter;

    if (row < 0)
        return dropped();
    counter = &adv_region->counters[row];
    counter->thread = place->thread->number;
    counter->site = place->site;
    counter->size_class = size_class;
    atomic_store_explicit(&counter->ready, 1, memory_order_release);
    place->counters[size_class] = counter;
    return counter;
}

struct adv_shared_peer *adv_peer_new(struct adv_thread *thread, int world_rank)
{
    struct adv_shared_peer *peer;
    int32_t row = -1;

    if (adv_index_reserve(&thread->peers))
        row = adv_region_take(&adv_region->peer_count, ADV_SHARED_PEERS);
    if (row < 0)
        return dropped();
    peer = &adv_region->peers[row];
    peer->world_rank = world_rank;
    atomic_store_explicit(&peer->ready, 1, memory_order_release);
    adv_index_add(&thread->peers, (uint64_t)world_rank, peer);
    return peer;
}
