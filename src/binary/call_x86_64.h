/* How control enters and leaves x86-64 functions: what tells a return address from other words. */
#ifndef ADV_BINARY_CALL_X86_64_H
#define ADV_BINARY_CALL_X86_64_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The longest call, without the prefixes that can be left off. */
#define ADV_CALL_BYTES 7
/* Enough for any PLT entry or signal trampoline. */
#define ADV_STUB_BYTES 32

enum adv_transfer_kind {
    ADV_TRANSFER_NONE,
    ADV_TRANSFER_DIRECT,   /* to address */
    ADV_TRANSFER_SLOT,     /* to what the pointer at address holds */
    ADV_TRANSFER_COMPUTED, /* to somewhere that the code does not tell */
};

struct adv_transfer {
    enum adv_transfer_kind kind;
    uint64_t address;
};

/* The call that ends with the size bytes at code, and so returns to return_address. Decoding
 * backwards is ambiguous: a direct call wins, if its target is within low..high. */
struct adv_transfer adv_call_before(const uint8_t *code, size_t size, uint64_t return_address,
                                    uint64_t low, uint64_t high);

/* Where the code at address goes if it is only a stub, such as a PLT entry. */
struct adv_transfer adv_call_stub(const uint8_t *code, size_t size, uint64_t address);

/* The jumps by which a function may leave: tail calls, and those to its cold part. Returns how
 * many were stored; when there are more than capacity, the last is a computed one. */
size_t adv_call_exits(const uint8_t *code, size_t size, uint64_t address,
                      struct adv_transfer *exits, size_t capacity);

/* Whether code is the system call by which a signal handler returns. */
bool adv_call_is_sigreturn(const uint8_t *code, size_t size);

/* If code begins as the entry of a process does, its length up to the jump or halt; else 0. */
size_t adv_call_entry_size(const uint8_t *code, size_t size);

#endif
