#include "common/base/vec.h"

#include <string.h>

enum { FIRST_CAPACITY = 8 };

void *vec_grow(void *items, size_t count, size_t *capacity, size_t item_size)
{
    if (count == *capacity) {
        const size_t larger = count + count / 2 + FIRST_CAPACITY;
        void *moved = larger <= VEC_MAX_COUNT ? realloc(items, larger * item_size) : NULL;
        if (!moved)
            return items;
        items = moved;
        *capacity = larger;
    }
    memset((char *)items + count * item_size, 0, item_size);
    return items;
}

void *vec_duplicate(const void *items, size_t size_bytes)
{
    void *copy = size_bytes > 0 ? malloc(size_bytes) : NULL;
    return copy ? memcpy(copy, items, size_bytes) : NULL;
}
