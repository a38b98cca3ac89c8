/* Sampling by a timer on each thread's CPU time. */
#ifndef ADV_AGENT_TIMER_H
#define ADV_AGENT_TIMER_H

#include <stddef.h>
#include <stdint.h>

/* Call it at the start, and again after a thread was created: libc may have displaced us. */
void adv_timer_install(void);

/* For the calling thread, whose frames all lie below stack_top and which has stack_size in all. */
void adv_timer_start(uintptr_t stack_top, size_t stack_size);

/* In the child of a fork, which inherits no timer. */
void adv_timer_restart(void);

void adv_timer_stop(void);

#endif
