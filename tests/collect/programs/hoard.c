/* hoard COMMAND...: runs it while all the memory that this user may lock for perf events is taken.
 */
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    struct perf_event_attr event = {.size = sizeof event,
                                    .type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_DUMMY,
                                    .exclude_kernel = 1};
    int status;

    for (size_t pages = 1024; pages > 0;) {
        size_t size = (pages + 1) * (size_t)getpagesize();
        int fd = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
        if (fd < 0 || argc < 2)
            return 1;
        if (mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0) == MAP_FAILED)
            pages /= 2;
        close(fd);
    }
    if (fork() == 0) {
        execvp(argv[1], argv + 1);
        _exit(127);
    }
    return wait(&status) > 0 && WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
