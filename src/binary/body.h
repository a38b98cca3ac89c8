/* All the instructions of a function, also those that the compiler moved to a cold part. */
#ifndef ADV_BINARY_BODY_H
#define ADV_BINARY_BODY_H

#include "binary/elf.h"
#include "binary/instruction.h"

/* Fills an empty list, in order of address. Free its items after use. */
void adv_body_decode(struct adv_elf *elf, const struct adv_function *function,
                     struct adv_instructions *code);

/* If function is a cold part that jumps back to its owner, replaces it with that owner. */
void adv_body_find_owner(struct adv_elf *elf, struct adv_function *function);

void adv_body_sort(struct adv_instructions *code);

/* The index of the instruction around address, or -1. */
int32_t adv_body_index(const struct adv_instructions *code, uint64_t address);

#endif
