/* Hashes for tables and for keys. Not for secrets. */
#ifndef ADV_BASE_HASH_H
#define ADV_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* Folds value into hash. The result is stored in project files (place keys): do not change it. */
static inline uint64_t adv_hash_mix(uint64_t hash, uint64_t value)
{
    uint64_t mixed = (hash ^ value) * 0x9e3779b97f4a7c15ULL + 0x632be59bd9b4e019ULL;

    mixed = (mixed ^ (mixed >> 32)) * 0xd6e8feb86659fd93ULL;
    return mixed ^ (mixed >> 29);
}

uint64_t adv_hash_bytes(uint64_t hash, const void *bytes, size_t size);

/* NULL hashes like the empty text. */
uint64_t adv_hash_text(uint64_t hash, const char *text);

/* A value that no other call, process or host is likely to get. */
uint64_t adv_hash_random(void);

#endif
