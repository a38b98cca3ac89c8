/* Whether the rank should be collecting now: the options' timers, commands from outside, and the
 * program's own requests. The latest word counts, but a stop is final. */
#ifndef ADV_COLLECT_GATE_H
#define ADV_COLLECT_GATE_H

#include "collect/collect.h"

enum adv_gate_state { ADV_GATE_OPEN, ADV_GATE_PAUSED, ADV_GATE_STOPPED };

struct adv_gate {
    const struct adv_collect_config *config;
    const char *pending;
    enum adv_gate_state state;
    int64_t start_ns;
    int64_t changed_ns;
    int64_t open_ns;   /* until changed_ns */
    int64_t resume_ns; /* or 0 */
    int64_t next_command_ns;
    uint16_t serial; /* of the last command seen */
};

void adv_gate_start(struct adv_gate *gate, const struct adv_collect_config *config,
                    const char *pending, int64_t now_ns);

void adv_gate_set(struct adv_gate *gate, enum adv_gate_state state, int64_t now_ns);

/* The state that timers and commands call for. */
enum adv_gate_state adv_gate_poll(struct adv_gate *gate, int64_t now_ns);

/* When the next timer runs out, or INT64_MAX. */
int64_t adv_gate_due_ns(const struct adv_gate *gate);

/* How long it has been open. */
int64_t adv_gate_open_ns(const struct adv_gate *gate, int64_t now_ns);

#endif
