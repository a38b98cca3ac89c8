/* What is left of a blocking transfer that returned early because its thread was asked to stop.
 * Nothing here allocates, so it works after a crash. */
#ifndef ADV_COLLECT_REMAINDER_H
#define ADV_COLLECT_REMAINDER_H

#include <stdbool.h>
#include <stdint.h>

struct adv_syscall {
    long number;
    uint64_t arguments[6];
};

/* Turns a call of the thread's, which has moved done bytes, into one that moves the next of them.
 * False if none are left, or if the call would not have waited for them. */
bool adv_remainder_next(int32_t tid, struct adv_syscall *call, uint64_t done);

/* Would the signal have been dropped unseen, were the thread not traced? */
bool adv_remainder_ignores(int32_t tid, int signal);

#endif
