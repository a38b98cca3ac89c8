#include "unwind/signal_x86_64.h"

#include <ucontext.h>

#include "unwind/x86_64.h"

_Static_assert(ADV_CFI_REGISTERS == ADV_REGISTER_COUNT, "rules and registers are numbered alike");

void adv_signal_rule(struct adv_frame_rule *rule)
{
    static const int slots[ADV_REGISTER_COUNT] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
    };

    rule->is_signal = true;
    rule->cfa = (struct adv_location){ADV_LOCATION_REGISTER, ADV_SP,
                                      offsetof(ucontext_t, uc_mcontext.gregs)};
    for (int i = 0; i < ADV_REGISTER_COUNT; i++)
        rule->registers[i] =
            (struct adv_location){ADV_LOCATION_SAVED, 0, slots[i] * ADV_WORD_BYTES};
}
