/* Usage: threads named|nested|moved CPU */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "burn.h"

#define CHAINS 20
#define CHAIN_LENGTH 10

static pthread_t start(void *(*body)(void *), void *argument)
{
    pthread_t thread;

    if (pthread_create(&thread, NULL, body, argument) != 0)
        abort();
    return thread;
}

static void *light(void *unused)
{
    pthread_setname_np(pthread_self(), "light");
    burn(0.15);
    return unused;
}

static void *heavy(void *unused)
{
    pthread_setname_np(pthread_self(), "heavy");
    burn(0.45);
    return unused;
}

/* Each link of a chain starts the next, and is far shorter than the sampling interval. */
static void *link_of_chain(void *counter)
{
    int *started = counter;
    char name[16];

    snprintf(name, sizeof name, "short%d", (*started)++);
    pthread_setname_np(pthread_self(), name);
    burn(0.002);
    if (*started % CHAIN_LENGTH != 0)
        pthread_join(start(link_of_chain, counter), NULL);
    return NULL;
}

static void *moved(void *cpu)
{
    cpu_set_t set;

    CPU_ZERO(&set);
    CPU_SET(strtoul(cpu, NULL, 10), &set);
    if (sched_setaffinity(0, sizeof set, &set) < 0)
        abort();
    pthread_setname_np(pthread_self(), "moved");
    burn(0.6);
    return NULL;
}

int main(int argc, char **argv)
{
    int started = 0;

    if (argc == 3) {
        pthread_join(start(moved, argv[2]), NULL);
    } else if (argc == 2 && strcmp(argv[1], "nested") == 0) {
        for (int chain = 0; chain < CHAINS; chain++)
            pthread_join(start(link_of_chain, &started), NULL);
    } else {
        pthread_t first = start(light, NULL);
        pthread_join(start(heavy, NULL), NULL);
        pthread_join(first, NULL);
    }
    return 0;
}
