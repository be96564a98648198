#include "tests/virtual-mac/standins/IOKit/handles.h"

enum { HANDLES_MAX = 256, FIRST_NUMBER = 0x1003 };

typedef struct {
    uint32_t number; /* 0 in a free slot */
    HandleKind kind;
    id object;
} Handle;

static Handle handles[HANDLES_MAX];
static uint32_t next_number = FIRST_NUMBER;

static Held held_as(HandleKind kind)
{
    return kind == HANDLE_ASSERTION ? HELD_POWER_ASSERTION : HELD_IOKIT_HANDLE;
}

uint32_t handle_open(HandleKind kind, id object)
{
    for (size_t i = 0; i < HANDLES_MAX; i++) {
        if (handles[i].number == 0) {
            handles[i] = (Handle){next_number++, kind, [object retain]};
            session_hold(held_as(kind));
            return handles[i].number;
        }
    }
    SESSION_CRASH("%d IOKit handles are held at once", HANDLES_MAX);
}

static Handle *find(uint32_t number, unsigned kinds, const char *caller)
{
    for (size_t i = 0; i < HANDLES_MAX; i++) {
        if (handles[i].number == number && (handles[i].kind & kinds))
            return &handles[i];
    }
    SESSION_CRASH("%s was given 0x%x, which is not an open handle of its kind", caller, number);
}

id handle_object(uint32_t handle, unsigned kinds, const char *caller)
{
    return find(handle, kinds, caller)->object;
}

void handle_close(uint32_t handle, unsigned kinds, const char *caller)
{
    Handle *found = find(handle, kinds, caller);
    session_give_back(held_as(found->kind));
    [found->object release];
    *found = (Handle){0};
}
