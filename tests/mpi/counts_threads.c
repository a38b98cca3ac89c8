/* Waves of eight threads on one rank. Each leaves a receive for the main thread to complete. */
#include "counts.h"

#include <pthread.h>

enum { WAVES = 3, THREADS = 8 };

/* MPICH's threads spin, and take long on few cores. */
#ifdef MPICH
enum { ROUNDS = 2000 };
#else
enum { ROUNDS = 20000 };
#endif

struct worker {
    pthread_t thread;
    int length; /* also the tag */
    char in[THREADS];
    MPI_Request request;
};

static pthread_barrier_t all_started;

static void exchange(struct worker *worker)
{
    static const char out[THREADS];

    MPI_Irecv(worker->in, THREADS, MPI_BYTE, 0, worker->length, MPI_COMM_SELF, &worker->request);
    MPI_Send(out, worker->length, MPI_BYTE, 0, worker->length, MPI_COMM_SELF);
}

static void *work(void *state)
{
    struct worker *worker = state;
    long bytes = (long)ROUNDS * worker->length;

    for (int i = 1; i < ROUNDS; i++) {
        exchange(worker);
        MPI_Wait(&worker->request, MPI_STATUS_IGNORE);
        if (i == 1)
            pthread_barrier_wait(&all_started);
    }
    exchange(worker);
    expect_calls("MPI_Irecv", ROUNDS, 0, bytes);
    expect_calls("MPI_Send", ROUNDS, bytes, 0);
    expect_calls("MPI_Wait", ROUNDS - 1, 0, 0);
    expect_messages(0, ROUNDS, bytes);
    return NULL;
}

int main(void)
{
    struct worker workers[THREADS];

    begin(1, MPI_THREAD_MULTIPLE);
    pthread_barrier_init(&all_started, NULL, THREADS);
    for (int wave = 0; wave < WAVES; wave++) {
        for (int i = 0; i < THREADS; i++) {
            workers[i].length = i + 1;
            CHECK(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0);
        }
        for (int i = 0; i < THREADS; i++) {
            pthread_join(workers[i].thread, NULL);
            EXPECT(0, 0, MPI_Wait(&workers[i].request, MPI_STATUS_IGNORE));
        }
    }
    return end();
}
