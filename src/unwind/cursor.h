/* One frame with its registers, and the step to its caller by a rule. */
#ifndef ADV_UNWIND_CURSOR_H
#define ADV_UNWIND_CURSOR_H

#include "unwind/reader.h"
#include "unwind/rules.h"

struct adv_cursor {
    struct adv_registers registers;
    struct adv_frame frame;
    struct adv_site site; /* empty for code with no file */
};

/* Sets the frame and the site. Returns false if address is in no executable mapping. */
bool adv_cursor_place(struct adv_cursor *cursor, const struct adv_address_space *space,
                      uint64_t address);

/* Returns false if the rule needs a register or memory that is not known. */
bool adv_cursor_cfa(const struct adv_cursor *cursor, const struct adv_frame_rule *rule,
                    struct adv_reader *reader, uint64_t *cfa);

/* The caller's registers. Returns false if its PC or stack pointer is not among them. */
bool adv_cursor_restore(const struct adv_cursor *cursor, const struct adv_frame_rule *rule,
                        uint64_t cfa, struct adv_reader *reader, struct adv_registers *caller);

#endif
