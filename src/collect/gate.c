#include "collect/gate.h"

#include "profile/control.h"

void adv_gate_start(struct adv_gate *gate, const struct adv_collect_config *config,
                    const char *pending, int64_t now_ns)
{
    *gate = (struct adv_gate){
        .config = config,
        .pending = pending,
        .state = config->start_paused ? ADV_GATE_PAUSED : ADV_GATE_OPEN,
        .start_ns = now_ns,
        .changed_ns = now_ns,
        .resume_ns = config->resume_after_ns ? now_ns + config->resume_after_ns : 0,
        .next_command_ns = now_ns + adv_control_period_ns(config->expected_ranks),
    };
}

int64_t adv_gate_open_ns(const struct adv_gate *gate, int64_t now_ns)
{
    return gate->open_ns + (gate->state == ADV_GATE_OPEN ? now_ns - gate->changed_ns : 0);
}

void adv_gate_set(struct adv_gate *gate, enum adv_gate_state state, int64_t now_ns)
{
    gate->open_ns = adv_gate_open_ns(gate, now_ns);
    gate->changed_ns = now_ns;
    gate->state = state;
}

static int64_t stop_ns(const struct adv_gate *gate)
{
    const struct adv_collect_config *config = gate->config;
    int64_t by_clock_ns =
        config->stop_after_ns ? gate->start_ns + config->stop_after_ns : INT64_MAX;
    int64_t by_duration_ns = config->duration_ns && gate->state == ADV_GATE_OPEN
                                 ? gate->changed_ns + config->duration_ns - gate->open_ns
                                 : INT64_MAX;

    return by_clock_ns < by_duration_ns ? by_clock_ns : by_duration_ns;
}

int64_t adv_gate_due_ns(const struct adv_gate *gate)
{
    if (gate->state == ADV_GATE_STOPPED)
        return INT64_MAX;
    return gate->resume_ns && gate->resume_ns < stop_ns(gate) ? gate->resume_ns : stop_ns(gate);
}

enum adv_gate_state adv_gate_poll(struct adv_gate *gate, int64_t now_ns)
{
    static const enum adv_gate_state commanded[] = {
        [ADV_COMMAND_PAUSE] = ADV_GATE_PAUSED,
        [ADV_COMMAND_RESUME] = ADV_GATE_OPEN,
        [ADV_COMMAND_STOP] = ADV_GATE_STOPPED,
    };
    enum adv_gate_state state = gate->state;

    if (state == ADV_GATE_STOPPED || now_ns >= stop_ns(gate))
        return ADV_GATE_STOPPED;
    if (gate->resume_ns && now_ns >= gate->resume_ns) {
        gate->resume_ns = 0;
        state = ADV_GATE_OPEN;
    }
    if (now_ns >= gate->next_command_ns) {
        struct adv_control control = adv_control_read(gate->pending);
        gate->next_command_ns = now_ns + adv_control_period_ns(gate->config->expected_ranks);
        if (control.serial && control.serial != gate->serial) {
            gate->serial = control.serial;
            state = commanded[control.command];
        }
    }
    return state;
}
