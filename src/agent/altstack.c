#include "agent/altstack.h"

#include <signal.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/guest.h"

/* The program's SA_ONSTACK handlers run here too. Only the pages in use cost memory. */
#define STACK_BYTES (256u << 10)
#define GUARD_BYTES 4096u
#define HANDLER_BYTES 8192u
#define LEAST_FRAME_BYTES 4096u

static ADV_PER_THREAD char *memory;
static ADV_PER_THREAD stack_t hidden; /* what the program believes it has, while ours stands in */
static ADV_PER_THREAD bool standing_in;

static int kernel_altstack(const stack_t *stack, stack_t *former)
{
    return (int)syscall(SYS_sigaltstack, stack, former);
}

static void stand_in_if_needed(void)
{
    size_t frame = getauxval(AT_MINSIGSTKSZ);

    frame = frame < LEAST_FRAME_BYTES ? LEAST_FRAME_BYTES : frame;
    kernel_altstack(NULL, &hidden);
    standing_in = hidden.ss_size < 2 * frame + HANDLER_BYTES &&
                  kernel_altstack(&(stack_t){.ss_sp = memory + GUARD_BYTES, .ss_size = STACK_BYTES},
                                  NULL) == 0;
}

bool adv_altstack_open(void)
{
    char *fresh;

    if (memory)
        return true;
    fresh = mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
    if (fresh == MAP_FAILED)
        return false;
    mprotect(fresh, GUARD_BYTES, PROT_NONE);
    memory = fresh;
    stand_in_if_needed();
    return true;
}

void adv_altstack_close(void)
{
    if (!memory || (standing_in && kernel_altstack(&hidden, NULL) < 0))
        return;
    munmap(memory, GUARD_BYTES + STACK_BYTES);
    memory = NULL;
    standing_in = false;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
ADV_INTERPOSER int sigaltstack(const stack_t *stack, stack_t *former)
{
    uint64_t all = UINT64_MAX;
    uint64_t mask;
    int rc;

    if (!memory)
        return kernel_altstack(stack, former);
    /* No sample may come while a stack that is too small is in place. */
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &mask, sizeof mask);
    rc = kernel_altstack(stack, former);
    if (rc == 0 && former && standing_in && former->ss_sp == memory + GUARD_BYTES) {
        int in_use = hidden.ss_size ? former->ss_flags & SS_ONSTACK : 0;
        *former = hidden;
        former->ss_flags |= in_use;
    }
    if (rc == 0 && stack)
        stand_in_if_needed();
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
    return rc;
}
