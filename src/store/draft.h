/* The only way a project file changes: a copy is made under the project's lock, written, checked,
 * synced and renamed over it. The lock needs no flock. It is a directory that holds the draft, and
 * is broken by renaming it, so a holder that was wrongly thought dead cannot publish. */
#ifndef ADV_STORE_DRAFT_H
#define ADV_STORE_DRAFT_H

#include "store/store.h"

struct adv_draft;

/* Takes the lock of the project file at path, which need not exist yet. Waits for a live holder for
 * up to wait_ns, and breaks the lock of a dead one. */
struct adv_draft *adv_draft_lock(const char *path, int64_t wait_ns, struct adv_error *err);

/* A writable copy of the project, made on the first call and owned by draft. Fails, leaving it
 * alone, if what is at path is no project. */
struct adv_store *adv_draft_store(struct adv_draft *draft, struct adv_error *err);

/* The same, but it starts with nothing in it. */
struct adv_store *adv_draft_empty_store(struct adv_draft *draft, struct adv_error *err);

/* Shows other hosts that the holder is alive. Cheap enough to call for every rank. */
void adv_draft_keep_alive(struct adv_draft *draft);

/* Closes the copy, reads back what was written, and puts it in place. The lock is still held. */
int adv_draft_publish(struct adv_draft *draft, struct adv_error *err);

/* Releases the lock and drops what was not published. Accepts NULL. */
void adv_draft_close(struct adv_draft *draft);

#endif
