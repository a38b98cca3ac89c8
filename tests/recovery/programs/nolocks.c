/* Usage: nolocks ENOLCK|ENOSYS COMMAND... Runs it as on a file system that has no locks. */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define IF_EQUAL(value, yes, no) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, yes, no)

int main(int argc, char **argv)
{
    unsigned error = argc > 1 && strcmp(argv[1], "ENOSYS") == 0 ? ENOSYS : ENOLCK;
    struct sock_filter filter[] = {
        LOAD(nr),
        IF_EQUAL(SYS_flock, 7, 0),
        IF_EQUAL(SYS_fcntl, 0, 5),
        LOAD(args[1]),
        IF_EQUAL(F_SETLK, 4, 0),
        IF_EQUAL(F_SETLKW, 3, 0),
        IF_EQUAL(F_OFD_SETLK, 2, 0),
        IF_EQUAL(F_OFD_SETLKW, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
    };
    struct sock_fprog program = {sizeof filter / sizeof *filter, filter};

    if (argc > 2 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0)
        execvp(argv[2], argv + 2);
    perror("nolocks");
    return 125;
}
