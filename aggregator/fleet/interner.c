#include "aggregator/fleet/interner.h"

#include <sodium.h>
#include <string.h>

#include "common/base/rng.h"

enum { FIRST_SLOT_COUNT = 64 };

/* Submitters choose the keys, so the seed is secret: they cannot aim for one slot. */
static uint32_t hash_of(const Interner *interner, const char *key, size_t size)
{
    uint64_t hash = interner->seed + size, word;

    for (; size >= sizeof word; key += sizeof word, size -= sizeof word) {
        memcpy(&word, key, sizeof word);
        hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
        hash ^= hash >> 29;
    }
    for (word = 0; size > 0; size--)
        word = word << 8 | (uint8_t)key[size - 1];
    return (uint32_t)rng_next(&(Rng){hash ^ word});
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
        randombytes_buf(&interner->seed, sizeof interner->seed);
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

uint32_t interner_add(Interner *interner, const void *key, size_t size)
{
    if (2 * interner->starts.count >= interner->slot_count && !grow(interner))
        return INTERNER_NONE;
    const uint32_t hash = hash_of(interner, key, size);
    uint64_t *slot = find_slot(interner, hash, key, size);

    if (*slot == 0) {
        const size_t start = interner->keys.size;
        buf_add(&interner->keys, key, size);
        uint32_t *added = interner->keys.state == BUF_OK ? vec_push(&interner->starts) : NULL;
        if (!added) {
            buf_truncate(&interner->keys, start);
            return INTERNER_NONE;
        }
        *added = (uint32_t)start;
        *slot = (uint64_t)hash << 32 | interner->starts.count;
    }
    return (uint32_t)*slot - 1;
}

void interner_prefetch(const Interner *interner, const void *key, size_t size)
{
    if (interner->slot_count > 0)
        __builtin_prefetch(
            &interner->slots[hash_of(interner, key, size) & (interner->slot_count - 1)]);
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
    to->seed = from->seed;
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
