/* Faults in 30,000 pages in one loop and 10,000 in another, the latter in a thread, and sleeps 200
 * times. With an argument it prints that between the loops, and waits for input. */
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE 4096L
#define BATCH 1000

static volatile char *pages;

static __attribute__((noinline)) void touch_many(void)
{
    for (long i = 0; i < 30 * BATCH; i++) {
        if (i % BATCH == 0)
            madvise((void *)pages, BATCH * PAGE, MADV_DONTNEED);
        pages[i % BATCH * PAGE] = 1;
    }
}

static void *touch_few(void *unused)
{
    for (long i = 0; i < 10 * BATCH; i++) {
        if (i % BATCH == 0)
            madvise((void *)pages, BATCH * PAGE, MADV_DONTNEED);
        pages[i % BATCH * PAGE] = 2;
    }
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t thread;

    pages = mmap(NULL, BATCH * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return 1;
    madvise((void *)pages, BATCH * PAGE, MADV_NOHUGEPAGE);
    touch_many();
    if (argc > 1) {
        puts(argv[1]);
        fflush(stdout);
        getchar();
    }
    if (pthread_create(&thread, NULL, touch_few, NULL) || pthread_join(thread, NULL))
        return 1;
    for (int i = 0; i < 200; i++)
        usleep(200);
    return 0;
}
