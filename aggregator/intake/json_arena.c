#include "aggregator/intake/json_arena.h"

#include <stdint.h>
#include <stdlib.h>

#include "common/json.h"

static _Thread_local JsonArena *current;

static void *allocate(size_t size)
{
    const size_t step = _Alignof(max_align_t);

    if (!current || size >= sizeof current->bytes - current->used)
        return malloc(size);
    void *block = current->bytes + current->used;
    current->used += (size + step - 1) / step * step;
    return block;
}

static void release(void *block)
{
    if (!current || (uintptr_t)block - (uintptr_t)current->bytes >= sizeof current->bytes)
        free(block);
}

/* cJSON keeps its hooks in a global, so they go in before there is a second thread. */
__attribute__((constructor)) static void install_hooks(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){allocate, release});
}

void json_arena_enter(JsonArena *arena)
{
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    arena->used = sizeof arena->bytes; /* the sanitizer sees overruns only of malloc's blocks */
#else
    arena->used = 0;
#endif
    current = arena;
}

void json_arena_leave(void)
{
    current = NULL;
}
