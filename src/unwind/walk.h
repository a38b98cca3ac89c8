/* The walk up one stack. It follows rules (unwind.c), and scans where there is none (scan.c); a
 * scan tests each candidate by walking on from it. */
#ifndef ADV_UNWIND_WALK_H
#define ADV_UNWIND_WALK_H

#include "unwind/link.h"

struct adv_walk {
    struct adv_reader reader;
    struct adv_stack *stack;
    enum adv_link links[ADV_MAX_FRAMES]; /* how each frame leads to the one before it */
    int steps_left;
    int words_left; /* to scan */
    int open_scans; /* while there is one, the frames are on trial */
};

enum adv_outcome {
    ADV_WALK_COMPLETE,
    ADV_WALK_FULL,    /* nothing was amiss when the room for frames ran out */
    ADV_WALK_REFUTED, /* a rule led to what cannot be the return address */
    ADV_WALK_STUCK,   /* there was no way to tell */
};

/* Sets the frame and site of a caller whose registers are restored. */
bool adv_walk_place(struct adv_walk *walk, struct adv_cursor *caller, enum adv_link link);

/* Appends the frame of cursor, and its callers. Uses cursor up. */
enum adv_outcome adv_walk_from(struct adv_walk *walk, struct adv_cursor *cursor);

/* Appends the callers of cursor, whose return address is at least least_bytes above its stack
 * pointer, or nothing. saves, if not NULL, says where the frame keeps the caller's registers. */
enum adv_outcome adv_walk_scan(struct adv_walk *walk, const struct adv_cursor *cursor,
                               const struct adv_frame_rule *saves, uint64_t least_bytes);

#endif
