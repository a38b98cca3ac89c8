/* What unwinding remembers about one file. Addresses are the file's own. Every cache is bounded by
 * emptying it when it is full, so answers are copies. Not thread-safe. */
#ifndef ADV_UNWIND_RULES_H
#define ADV_UNWIND_RULES_H

#include "binary/call_x86_64.h"
#include "binary/cfi.h"
#include "binary/layout_x86_64.h"
#include "unwind/unwind.h"

/* One address in code. */
struct adv_site {
    bool has_rule;
    bool is_outermost; /* in the entry of a process or thread */
    struct adv_frame_rule rule;
    uint64_t function_start; /* both 0 if not known */
    uint64_t function_end;
};

void adv_rules_site(struct adv_unwind_rules *rules, uint64_t address, struct adv_site *site);

/* The frame at address as the machine code implies it. site is that of address. */
bool adv_rules_layout(struct adv_unwind_rules *rules, const struct adv_site *site, uint64_t address,
                      struct adv_frame_layout *layout);

const struct adv_expression *adv_rules_expression(const struct adv_unwind_rules *rules,
                                                  int32_t number);

struct adv_elf *adv_rules_elf(const struct adv_unwind_rules *rules);

/* Differs between any two rules, also after one is freed. */
uint64_t adv_rules_id(const struct adv_unwind_rules *rules);

/* Findings that were costly, as numbers that are not negative. Recalling gives -1 if forgotten. */
enum adv_finding { ADV_FINDING_LINK, ADV_FINDING_SCAN };

void adv_rules_remember(struct adv_unwind_rules *rules, enum adv_finding kind, uint64_t key,
                        int64_t value);
int64_t adv_rules_recall(const struct adv_unwind_rules *rules, enum adv_finding kind, uint64_t key);

#endif
