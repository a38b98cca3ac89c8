/* Machine instructions, as far as the flow graph cares. */
#ifndef ADV_BINARY_INSTRUCTION_H
#define ADV_BINARY_INSTRUCTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum adv_flow {
    ADV_FLOW_NEXT,
    ADV_FLOW_CALL,
    ADV_FLOW_BRANCH, /* to target, or to the next instruction */
    ADV_FLOW_JUMP,
    ADV_FLOW_INDIRECT_JUMP,
    ADV_FLOW_RETURN,
    ADV_FLOW_STOP, /* a trap, a call that does not return, or a byte that is no instruction */
};

enum adv_instruction_role {
    ADV_ROLE_WORK,
    ADV_ROLE_MOVE, /* may be the register allocator's, and then says little about the source */
    ADV_ROLE_PADDING,
};

struct adv_instruction {
    uint64_t address;
    uint64_t target; /* of a direct call, branch or jump; else 0 */
    uint8_t size;
    uint8_t flow;      /* enum adv_flow */
    uint8_t role;      /* enum adv_instruction_role */
    bool simd;         /* uses vector registers, if only for a scalar */
    bool through_slot; /* a call or jump through the pointer that lies at target */
};

struct adv_instructions {
    struct adv_instruction *items;
    size_t count;
    size_t capacity;
};

/* size is at least 1. What does not decode is padding of one byte that stops the flow. */
struct adv_instruction adv_instruction_decode(const uint8_t *bytes, size_t size, uint64_t address);

static inline bool adv_instruction_jumps(const struct adv_instruction *instruction)
{
    return instruction->flow == ADV_FLOW_BRANCH || instruction->flow == ADV_FLOW_JUMP;
}

static inline bool adv_instruction_falls_through(const struct adv_instruction *instruction)
{
    return instruction->flow <= ADV_FLOW_BRANCH;
}

#endif
