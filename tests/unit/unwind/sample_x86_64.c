#include "tests/unit/unwind/sample_x86_64.h"

#include <signal.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

static struct sample sample;
static void (*inspector)(const struct sample *sample);
static volatile int traps;

/* The traps are synchronous and never within malloc, so this may call anything. */
static void on_trap(int number, siginfo_t *info, void *context)
{
    static const int slots[ADV_REGISTER_COUNT] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
    };
    static uint8_t copy[65536];
    struct adv_registers *registers = &sample.state.registers;

    (void)number, (void)info;
    for (int i = 0; i < ADV_REGISTER_COUNT; i++)
        registers->values[i] = (uint64_t)((ucontext_t *)context)->uc_mcontext.gregs[slots[i]];
    registers->known = (1U << ADV_REGISTER_COUNT) - 1;
    sample.state.stack = copy;
    sample.state.stack_size =
        sample.process->space.read(sample.process, registers->values[ADV_SP], copy, sizeof copy);
    traps++;
    inspector(&sample);
}

/* So that the only leftovers on the stack are those that a test makes. */
__attribute__((noinline, no_sanitize_address)) static void wipe_stack(void)
{
    uint8_t unused[1 << 17];

    explicit_bzero(unused, sizeof unused);
}

int sample_calls(const struct call *calls, void (*inspect)(const struct sample *sample))
{
    /* A stack of its own keeps the handler from wiping what earlier calls left behind. */
    static uint8_t room[1 << 19];
    struct sigaction action = {.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    struct sigaction old_action;
    stack_t stack = {.ss_sp = room, .ss_size = sizeof room};
    stack_t old_stack;

    sample.process = process_open(getpid());
    inspector = inspect;
    traps = 0;
    sigaltstack(&stack, &old_stack);
    sigaction(SIGTRAP, &action, &old_action);
    wipe_stack();
    calls->function(calls + 1);
    sigaction(SIGTRAP, &old_action, NULL);
    sigaltstack(&old_stack, NULL);
    process_close(sample.process);
    return traps;
}
