/* Whether a word can be the return address of a frame, judged by the call before it. */
#ifndef ADV_UNWIND_LINK_H
#define ADV_UNWIND_LINK_H

#include "unwind/cursor.h"

/* From worst to best, but for the last. */
enum adv_link {
    ADV_LINK_NONE,      /* it follows no call */
    ADV_LINK_ELSEWHERE, /* the call leads to another function */
    ADV_LINK_POSSIBLE,  /* where the call leads is computed */
    ADV_LINK_PROVEN,    /* it leads to the callee: directly, by the PLT or by tail calls */
    ADV_LINK_SIGNAL,    /* it is a signal trampoline, to which any function may return */
};

enum adv_link adv_link_check(struct adv_reader *reader, const struct adv_cursor *callee,
                             uint64_t return_address);

#endif
