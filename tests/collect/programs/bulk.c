/* Large blocking transfers that are never retried. Ends with status 0 only if each was whole and
 * every byte arrived in its place. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <unistd.h>

#include "burn.h"

#define REQUIRE(condition) ((condition) ? (void)0 : (perror(#condition), exit(1)))
#define SIZE (8 << 20)
#define CPU_S 0.15

static char sent[SIZE];
static char received[SIZE];
static const char *mode;
static int ends[2];

static int is(const char *name)
{
    return strcmp(mode, name) == 0;
}

static void wake(int number)
{
    (void)number;
}

/* A handler may cut it short, but the counts must be true. */
static ssize_t write_with_retries(void)
{
    ssize_t done = 0;

    signal(SIGALRM, wake);
    for (ssize_t more; done < SIZE && (more = write(ends[1], sent + done, SIZE - done)) > 0;)
        done += more;
    return done;
}

static ssize_t send_once(int file)
{
    struct iovec parts[] = {{sent, 3000001}, {sent, 0}, {sent + 3000001, SIZE - 3000001}};

    if (is("handled"))
        return write_with_retries();
    if (is("send"))
        return send(ends[1], sent, SIZE, 0);
    if (is("sendmsg"))
        return sendmsg(ends[1], &(struct msghdr){.msg_iov = parts, .msg_iovlen = 3}, 0);
    if (is("sendfile"))
        return sendfile(ends[1], file, &(off_t){0}, SIZE);
    return is("writev") ? writev(ends[1], parts, 3) : write(ends[1], sent, SIZE);
}

static ssize_t receive_once(void)
{
    struct iovec parts[] = {{received, 5000003}, {received + 5000003, SIZE - 5000003}};
    ssize_t got;

    if (is("sendmsg"))
        return recvmsg(ends[0], &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2}, MSG_WAITALL);
    got = recv(ends[0], received, SIZE, MSG_WAITALL);
    if (got >= 0)
        return got;
    got = 0;
    for (ssize_t more; got < SIZE && (more = read(ends[0], received + got, SIZE - got)) > 0;)
        got += more;
    return got;
}

static void *receive(void *unused)
{
    for (ssize_t got; (got = receive_once()) != 0; memset(received, 0, SIZE))
        REQUIRE(got == SIZE && memcmp(sent, received, SIZE) == 0);
    return unused;
}

static void stream(void)
{
    int file = memfd_create("sent", 0);
    pthread_t receiver;

    REQUIRE(write(file, sent, SIZE) == SIZE);
    /* An ignored signal wakes a thread only while it is traced. */
    signal(SIGALRM, SIG_IGN);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    pthread_create(&receiver, NULL, receive, NULL);
    while (thread_cpu_s() < CPU_S)
        REQUIRE(send_once(file) == SIZE);
    close(ends[1]);
    pthread_join(receiver, NULL);
}

static void read_devices(void)
{
    int zero = open("/dev/zero", O_RDONLY);

    while (thread_cpu_s() < CPU_S) {
        REQUIRE(read(zero, received, SIZE) == SIZE);
        REQUIRE(getrandom(received, SIZE / 16, 0) == SIZE / 16);
    }
}

/* These are short by nature, and must stay so. */
static void exchange_packets(void)
{
    REQUIRE(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0);
    while (thread_cpu_s() < CPU_S) {
        REQUIRE(send(ends[1], sent, 50000, 0) == 50000);
        REQUIRE(recv(ends[0], received, SIZE, MSG_WAITALL) == 50000);
    }
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    mode = argv[1];
    for (unsigned i = 0; i < SIZE; i++)
        sent[i] = (char)(i % 251);
    REQUIRE((strcmp(argv[2], "pipe") ? socketpair(AF_UNIX, SOCK_STREAM, 0, ends) : pipe(ends)) ==
            0);
    if (is("read"))
        read_devices();
    else if (is("packets"))
        exchange_packets();
    else
        stream();
    return 0;
}
