/* Programs whose MPI figures are known. Each states them beside its calls, and every rank writes
 * them to a file expected.RANK, as lines of NAME COUNT BYTES-SENT BYTES-RECEIVED, where NAME is a
 * call or, for point-to-point traffic, FROM>TO in world ranks. */
#ifndef ADV_TESTS_COUNTS_H
#define ADV_TESTS_COUNTS_H

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check(condition, #condition, __LINE__)

/* Makes a call that must succeed and count with these bytes. */
#define EXPECT(sent, received, call) \
    (CHECK((call) == MPI_SUCCESS), expect_calls(#call, 1, sent, received))

/* Repeats a polling call until done holds. */
#define POLL_UNTIL(done, call) \
    do { \
        long polls = 0; \
        do { \
            CHECK((call) == MPI_SUCCESS); \
            polls++; \
        } while (!(done)); \
        expect_calls(#call, polls, 0, 0); \
    } while (0)

static FILE *expected;
static int rank;
static int size;

static inline void check(int holds, const char *condition, int line)
{
    if (holds)
        return;
    fprintf(stderr, "rank %d, line %d: not true: %s\n", rank, line, condition);
    exit(1);
}

static inline void expect_calls(const char *call, long calls, long sent, long received)
{
    fprintf(expected, "%.*s %ld %ld %ld\n", (int)strcspn(call, "("), call, calls, sent, received);
}

static inline void expect_messages(int to, long messages, long bytes)
{
    fprintf(expected, "%d>%d %ld %ld 0\n", rank, to, messages, bytes);
}

static inline void begin(int ranks, int threading)
{
    char path[32];
    int provided;

    CHECK(MPI_Init_thread(NULL, NULL, threading, &provided) == MPI_SUCCESS);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    CHECK(size == ranks && provided >= threading);
    snprintf(path, sizeof path, "expected.%d", rank);
    expected = fopen(path, "w");
    CHECK(expected != NULL);
    expect_calls("MPI_Init_thread", 1, 0, 0);
}

static inline int end(void)
{
    EXPECT(0, 0, MPI_Finalize());
    return fclose(expected) != 0;
}

#endif
