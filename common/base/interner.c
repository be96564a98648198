#include "common/base/interner.h"

#include <string.h>

enum { FIRST_SLOT_COUNT = 64 };

/* Submitters choose the keys, so the seed is secret: they cannot aim for one slot. */
static uint32_t hash_of(const Interner *interner, const void *key, size_t size)
{
    uint32_t hash[crypto_shorthash_BYTES / sizeof(uint32_t)];

    crypto_shorthash((uint8_t *)hash, key, size, interner->seed);
    return hash[0];
}

static bool key_equals(const Interner *interner, uint32_t number, const void *key, size_t size)
{
    const size_t start = interner->starts.items[number];
    const size_t end = number + 1 < interner->starts.count ? interner->starts.items[number + 1]
                                                           : interner->keys.size;
    return end - start == size && memcmp(interner->keys.data + start, key, size) == 0;
}

/* The key's slot, or the empty one where it belongs. */
static uint64_t *find_slot(const Interner *interner, uint32_t hash, const void *key, size_t size)
{
    for (size_t i = hash;; i++) {
        uint64_t *slot = &interner->slots[i & (interner->slot_count - 1)];
        if (*slot == 0 ||
            (*slot >> 32 == hash && key_equals(interner, (uint32_t)*slot - 1, key, size)))
            return slot;
    }
}

static bool grow(Interner *interner)
{
    const size_t count = MAX_OF(2 * interner->slot_count, FIRST_SLOT_COUNT);
    uint64_t *slots = calloc(count, sizeof *slots);

    if (!slots)
        return false;
    if (interner->slot_count == 0) {
        crypto_shorthash_keygen(interner->seed);
        interner->keys = buf_new(UINT32_MAX);
    }
    for (size_t old = 0; old < interner->slot_count; old++) {
        if (!interner->slots[old])
            continue;
        size_t i = interner->slots[old] >> 32;
        while (slots[i & (count - 1)])
            i++;
        slots[i & (count - 1)] = interner->slots[old];
    }
    free(interner->slots);
    interner->slots = slots;
    interner->slot_count = count;
    return true;
}

InternerKey interner_prepare(Interner *interner, const void *key, size_t size)
{
    /* The first slots bring the seed. */
    if (interner->slot_count == 0 && !grow(interner))
        return (InternerKey){NULL, 0, 0};
    const uint32_t hash = hash_of(interner, key, size);

    __builtin_prefetch(&interner->slots[hash & (interner->slot_count - 1)]);
    return (InternerKey){key, size, hash};
}

uint32_t interner_add(Interner *interner, const void *key, size_t size)
{
    return interner_add_prepared(interner, interner_prepare(interner, key, size));
}

uint32_t interner_add_prepared(Interner *interner, InternerKey prepared)
{
    const void *key = prepared.key;
    const size_t size = prepared.size;
    const uint32_t hash = prepared.hash;

    if (!key || (2 * interner->starts.count >= interner->slot_count && !grow(interner)))
        return INTERNER_NONE;
    uint64_t *slot = find_slot(interner, hash, key, size);

    if (*slot == 0) {
        const size_t start = interner->keys.size;
        buf_add(&interner->keys, key, size);
        if (interner->keys.state != BUF_OK || !vec_append(&interner->starts, (uint32_t)start)) {
            buf_truncate(&interner->keys, start);
            return INTERNER_NONE;
        }
        *slot = (uint64_t)hash << 32 | interner->starts.count;
    }
    return (uint32_t)*slot - 1;
}

uint32_t interner_find(const Interner *interner, const void *key, size_t size)
{
    if (interner->slot_count == 0)
        return INTERNER_NONE;
    return (uint32_t)*find_slot(interner, hash_of(interner, key, size), key, size) - 1;
}

const void *interner_key(const Interner *interner, uint32_t number)
{
    return interner->keys.data + interner->starts.items[number];
}

bool interner_copy(Interner *to, const Interner *from)
{
    if (from->slot_count == 0)
        return true;
    to->slots = vec_duplicate(from->slots, from->slot_count * sizeof *from->slots);
    to->slot_count = from->slot_count;
    memcpy(to->seed, from->seed, sizeof to->seed);
    to->keys = buf_new(from->keys.max_size);
    buf_add(&to->keys, from->keys.data, from->keys.size);
    return to->slots && to->keys.state == BUF_OK && vec_copy(&to->starts, &from->starts);
}

void interner_free(Interner *interner)
{
    buf_free(&interner->keys);
    vec_free(&interner->starts);
    free(interner->slots);
    *interner = (Interner){0};
}
