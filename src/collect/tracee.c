#include "collect/tracee.h"

#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collect/tracee_x86_64.h"

/* The kernel's ERESTARTNOHAND: repeat the call, unless a handler runs, which makes it EINTR. */
#define RESTART_UNLESS_HANDLED 514

static long request(long what, int32_t tid, long address, uintptr_t data)
{
    return syscall(SYS_ptrace, what, (long)tid, address, data);
}

/* False also for a 32-bit program, whose set is smaller. */
static bool transfer(long what, int32_t tid, struct user_regs_struct *registers)
{
    struct iovec set = {registers, sizeof *registers};

    return request(what, tid, NT_PRSTATUS, (uintptr_t)&set) == 0 &&
           set.iov_len == sizeof *registers;
}

int adv_tracee_stop(int32_t tid)
{
    return request(PTRACE_SEIZE, tid, 0, 0) < 0 ? -1 : (int)request(PTRACE_INTERRUPT, tid, 0, 0);
}

bool adv_tracee_read(int32_t tid, struct adv_thread_state *state, uint8_t *buffer, size_t size)
{
    struct user_regs_struct registers;
    struct iovec to = {buffer, size};
    struct iovec from = {NULL, size};
    ssize_t got;

    if (!transfer(PTRACE_GETREGSET, tid, &registers))
        return false;
    *state = (struct adv_thread_state){.registers = adv_tracee_registers(&registers),
                                       .after_syscall = adv_tracee_call(&registers) >= 0,
                                       .stack = buffer};
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    from.iov_base = (void *)(uintptr_t)state->registers.values[ADV_SP];
    got = process_vm_readv(tid, &to, 1, &from, 1, 0);
    state->stack_size = got < 0 ? 0 : (size_t)got;
    return true;
}

/* Most calls restart by themselves after a stop. Those of signal(7)'s list, such as epoll_wait,
 * fail having done nothing. close has released the descriptor all the same. */
static void undo_interruption(int32_t tid)
{
    struct user_regs_struct registers;

    if (!transfer(PTRACE_GETREGSET, tid, &registers) || adv_tracee_call(&registers) < 0 ||
        adv_tracee_call(&registers) == SYS_close || adv_tracee_result(&registers) != -EINTR)
        return;
    adv_tracee_set_result(&registers, -RESTART_UNLESS_HANDLED);
    transfer(PTRACE_SETREGSET, tid, &registers);
}

void adv_tracee_resume(int32_t tid, int status)
{
    bool about_to_get_signal = status >> 8 == 0;

    undo_interruption(tid);
    /* A thread that job control has stopped stays stopped. */
    request(PTRACE_DETACH, tid, 0, about_to_get_signal ? (uintptr_t)status : 0);
}

int adv_tracee_probe(void)
{
    pid_t child = fork();
    int cause;
    int rc;

    if (child < 0)
        return -1;
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        pause();
        _exit(0);
    }
    rc = adv_tracee_stop(child);
    cause = errno;
    if (rc == 0)
        waitpid(child, NULL, 0);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    errno = cause;
    return rc;
}
