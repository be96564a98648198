/* Room on the stack for one cJSON document. cJSON allocates every number on its own, and a bundle
 * is mostly numbers, so malloc and free would otherwise take a sixth of intake's time. */
#ifndef ANEFLEET_AGGREGATOR_DIGEST_JSON_ARENA_H
#define ANEFLEET_AGGREGATOR_DIGEST_JSON_ARENA_H

#include <stddef.h>

#include "common/base/buf.h"
#include "common/base/json.h"

/* It holds a `dual` bundle. What does not fit comes from malloc. */
typedef struct {
    size_t used;
    bool spilled;
    _Alignas(max_align_t) char bytes[192 * KIB];
} JsonArena;

/* Between the two calls, cJSON allocates from the arena on this thread. Leaving disposes of the
 * one document made in that time that is still alive, which may be NULL. They do not nest. */
void json_arena_enter(JsonArena *arena);
void json_arena_leave(cJSON *document);

#endif
