#include "aggregator/digest/json_arena.h"

#include <stdint.h>
#include <stdlib.h>

static _Thread_local JsonArena *current;

static void *allocate(size_t size)
{
    const size_t step = _Alignof(max_align_t);

    if (current && size >= sizeof current->bytes - current->used)
        current->spilled = true;
    if (!current || current->spilled)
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
    arena->used = 0;
    arena->spilled = false;
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    arena->spilled = true; /* the sanitizer sees overruns only of malloc's blocks */
#endif
    current = arena;
}

void json_arena_leave(cJSON *document)
{
    if (current->spilled)
        cJSON_Delete(document);
    current = NULL;
}
