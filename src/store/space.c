#include "store/space.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>

int adv_space_check_limit(uint64_t size)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_FSIZE, &limit) < 0 || size <= limit.rlim_cur)
        return 0;
    errno = EFBIG;
    return -1;
}

int adv_space_reserve(int fd, uint64_t start, uint64_t end)
{
    if (end <= start)
        return 0;
    if (adv_space_check_limit(end) < 0)
        return -1;
    do
        errno = posix_fallocate(fd, (off_t)start, (off_t)(end - start));
    while (errno == EINTR);
    return errno ? -1 : 0;
}
