/* deny RULE[,RULE...] PROGRAM [ARGS]: runs PROGRAM as a restrictive site would. A rule is
 * perf, ptrace, readv, timer or enable, and may end in =EACCES, =EPERM or =ENOSYS. enable makes the
 * ioctl that starts a perf event succeed without effect. */
#define _GNU_SOURCE
#include <errno.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Fails the call whose second argument, masked, is argument. */
static int refuse(unsigned call, unsigned mask, unsigned argument, unsigned error)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1])),
        BPF_STMT(BPF_ALU | BPF_AND | BPF_K, mask),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, argument, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };

    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                 &(struct sock_fprog){sizeof filter / sizeof *filter, filter});
}

static int apply(char *rule)
{
    static const struct {
        const char *name;
        unsigned call;
    } calls[] = {{"perf", SYS_perf_event_open},
                 {"ptrace", SYS_ptrace},
                 {"readv", SYS_process_vm_readv},
                 {"timer", SYS_timer_create}};
    const char *name = strsep(&rule, "=");
    unsigned error = !rule || !strcmp(rule, "EPERM") ? EPERM
                     : !strcmp(rule, "EACCES")       ? EACCES
                                                     : ENOSYS;

    if (strcmp(name, "enable") == 0)
        return refuse(SYS_ioctl, ~0u, PERF_EVENT_IOC_ENABLE, 0);
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        if (strcmp(name, calls[i].name) == 0)
            return refuse(calls[i].call, 0, 0, error);
    }
    errno = EINVAL;
    return -1;
}

int main(int argc, char **argv)
{
    if (argc < 3 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
        return 125;
    for (char *rest = argv[1], *rule; (rule = strsep(&rest, ","));) {
        if (apply(rule) < 0) {
            perror(rule);
            return 125;
        }
    }
    execvp(argv[2], argv + 2);
    perror(argv[2]);
    return 127;
}
