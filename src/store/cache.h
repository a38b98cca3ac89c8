/* Files that a project holds copies of.
 *
 *     /cached_files       a row for each
 *     /files/NAME         its bytes; NAME is a digest, so that equal files are stored once */
#ifndef ADV_STORE_CACHE_H
#define ADV_STORE_CACHE_H

#include "base/buffer.h"
#include "store/store.h"

/* clang-format off */
#define ADV_CACHED_COLUMNS(X) \
    X(SMALL, kind, "0 a source file, 1 a binary, 2 a debug file") \
    X(TEXT, owner, "the launch of a source file's run; else the build ID of the binary") \
    X(TEXT, path, "as the run or the binary names it") \
    X(INT, modified_unix_ns, "when the original was last changed") \
    X(INT, bytes, "its size") \
    X(TEXT, contents, "the name of its dataset in /files")
/* clang-format on */

ADV_ROW(adv_cached_row, ADV_CACHED_COLUMNS);

enum adv_cached_kind { ADV_CACHED_SOURCE, ADV_CACHED_BINARY, ADV_CACHED_DEBUG };

#define ADV_MAX_CACHED_BYTES (INT64_C(1) << 32)

/* Owned by store, and changed by adv_cache_add. */
const struct adv_table *adv_cache_list(struct adv_store *store, struct adv_error *err);

/* Whether there is a file with row's kind, owner and path. */
bool adv_cache_has(struct adv_store *store, const struct adv_cached_row *row);

/* Appends the file's bytes to out. */
int adv_cache_read(struct adv_store *store, const struct adv_cached_row *row,
                   struct adv_buffer *out, struct adv_error *err);

/* Sets the size and contents of row by itself. Call adv_cache_finish after the last. */
int adv_cache_add(struct adv_store *store, struct adv_cached_row row,
                  const struct adv_buffer *bytes, struct adv_error *err);
int adv_cache_finish(struct adv_store *store, struct adv_error *err);

/* Lets a store in memory list and read the files of lender, which has to outlive it, as its own. */
void adv_cache_borrow(struct adv_store *store, struct adv_store *lender);

#endif
