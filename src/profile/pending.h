/* The directory in which a launch's data waits for the merge: PROJECT/advmpi-LAUNCH.pending. It
 * holds one journal per node, the staged file, and the small files by which collectors agree. Only
 * its owner may enter it. Nothing here needs file locks. */
#ifndef ADV_PROFILE_PENDING_H
#define ADV_PROFILE_PENDING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"

#define ADV_PROJECT_FILE "advmpi.h5"

#define ADV_PENDING_STAGED "staged.h5"
#define ADV_PENDING_CLOSER "closer" /* claimed by the collector that starts the merge */
#define ADV_JOURNAL_SUFFIX ".journal"
#define ADV_RETIRED_SUFFIX ".retired" /* a journal that a merge is about to delete */
#define ADV_IDLE_SUFFIX ".idle"       /* all writers of the node's journal have ended */

/* Interned texts, sorted. A zeroed struct is empty; free items. */
struct adv_names {
    const char **items;
    size_t count;
    size_t capacity;
};

/* Interned. */
const char *adv_pending_path(const char *project_dir, const char *launch);

/* Is path a stranger's, in a sticky directory such as /tmp? The directory's owner is none. */
bool adv_pending_is_planted(const char *path);

/* The launches that have a directory in project_dir, which is no link and was not planted. */
int adv_pending_launches(const char *project_dir, struct adv_names *launches);

/* Adds the names of the files that end in suffix, less the suffix. */
int adv_pending_list(const char *pending, const char *suffix, struct adv_names *stems);

/* Deletes the journal name, unless it has grown past the size that was read. */
void adv_pending_retire(const char *pending, const char *name, int64_t size);

/* Removes the directory, unless a journal is left in it. */
bool adv_pending_remove(const char *pending);

/* Makes the directory, or checks that the one that is there is the caller's own. */
int adv_pending_make(const char *pending, struct adv_error *err);

/* True for the one caller, on any node, that creates the file name. */
bool adv_pending_claim(const char *pending, const char *name);
void adv_pending_release(const char *pending, const char *name);

/* Gives name these contents, unless it has some already: the first answer stands. */
void adv_pending_publish(const char *pending, const char *name, const void *bytes, size_t size);

/* What was published, also if that has only just happened on another node. */
int adv_pending_read(const char *pending, const char *name, struct adv_buffer *out);

#endif
