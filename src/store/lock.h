/* The lock of a file, made of directories and renames alone. Private to the store.
 *
 *     FILE.lock/HOLDER/          the lock, and in it the holder's room
 *     FILE.lock-HOLDER/HOLDER/   a bid, which takes the lock by being renamed to FILE.lock
 *     FILE.lock-HOLDER/          also a broken holder's room, about to be removed
 *
 * HOLDER names a process, and is never used twice. A directory can be renamed only over one that is
 * empty, so one bid wins. Breaking the lock moves the room away by its name, which cannot hit a
 * later holder, and leaves the broken one no path to its files. */
#ifndef ADV_STORE_LOCK_H
#define ADV_STORE_LOCK_H

#include <stdint.h>

#include "base/error.h"

struct adv_lock;

/* Also removes what dead processes left. */
struct adv_lock *adv_lock_take(const char *path, int64_t wait_ns, struct adv_error *err);

/* A directory for the holder's files, which exists as long as the lock is held. */
const char *adv_lock_room(const struct adv_lock *lock);

void adv_lock_keep_alive(struct adv_lock *lock);

/* Removes the room with its files. Accepts NULL. */
void adv_lock_release(struct adv_lock *lock);

#endif
