/* The agent's end of the ring. All but adv_ring_attach is safe in a signal handler, never waits,
 * and holds no descriptor. */
#ifndef ADV_AGENT_RING_H
#define ADV_AGENT_RING_H

#include <time.h>

#include "profile/ring.h"

/* NULL if there is no collector to send to. */
struct adv_ring *adv_ring_attach(void);
struct adv_ring *adv_ring_get(void);

/* A slot whose header names the calling thread, or NULL if none is free or the collector has
 * stopped. Each must be sent. */
struct adv_ring_event *adv_ring_new_event(enum adv_ring_kind kind);
void adv_ring_send_event(struct adv_ring_event *event);
struct adv_ring_sample *adv_ring_new_sample(void);
void adv_ring_send_sample(struct adv_ring_sample *sample);

int64_t adv_ring_clock_ns(clockid_t clock);

#endif
