/* Gives each distinct string of bytes a number, from 0 in order of arrival. Numbers therefore
 * depend on the order of the inputs: group by them, and never sort an output by them. */
#ifndef ANEFLEET_COMMON_BASE_INTERNER_H
#define ANEFLEET_COMMON_BASE_INTERNER_H

#include <sodium.h>

#include "common/base/buf.h"
#include "common/base/vec.h"

#define INTERNER_NONE UINT32_MAX

/* Zero is empty. */
typedef struct {
    Buf keys;
    VEC(uint32_t) starts; /* of each key in `keys`; its count is the number of keys */
    uint64_t *slots;      /* half of a key's hash, then its number plus one */
    size_t slot_count;
    uint8_t seed[crypto_shorthash_KEYBYTES];
} Interner;

/* The key's number, which is new if the key is. INTERNER_NONE when memory runs out. */
uint32_t interner_add(Interner *interner, const void *key, size_t size);

/* The same in two halves, for a large interner: memory fetches the key's slot while the caller does
 * other work. The key's bytes must last until the second. */
typedef struct {
    const void *key;
    size_t size;
    uint32_t hash;
} InternerKey;

InternerKey interner_prepare(Interner *interner, const void *key, size_t size);
uint32_t interner_add_prepared(Interner *interner, InternerKey prepared);

/* INTERNER_NONE if the key was never added. */
uint32_t interner_find(const Interner *interner, const void *key, size_t size);

/* The bytes, unaligned, until the next add. */
const void *interner_key(const Interner *interner, uint32_t number);

/* Whether there was room. `to` must be empty, and is to be freed either way. */
MUST_CHECK bool interner_copy(Interner *to, const Interner *from);

void interner_free(Interner *interner);

#endif
