/* Texts that ranks have in common, such as notes and endings: each once, with its ranks. */
#ifndef ADV_ANALYSIS_REMARKS_H
#define ADV_ANALYSIS_REMARKS_H

#include "base/buffer.h"
#include "base/map.h"
#include "base/rankset.h"

struct adv_remark {
    const char *text;
    struct adv_rankset ranks;
};

/* In order of appearance. A zeroed struct has none. */
struct adv_remarks {
    struct adv_remark *items;
    size_t count;
    size_t capacity;
    struct adv_map by_text;
};

/* text is interned or constant. A negative rank adds the text alone. */
void adv_remarks_add(struct adv_remarks *remarks, const char *text, int64_t rank);
void adv_remarks_free(struct adv_remarks *remarks);

/* Appends "rank 3", "ranks 0,2-3" or "ranks 0,2,4,6 and 60 more". */
void adv_remark_name_ranks(const struct adv_remark *remark, struct adv_buffer *out);

#endif
