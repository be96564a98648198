/* IOKit's handles: 32-bit numbers, each of which must be given back once, by the right call. */
#ifndef VIRTUAL_MAC_HANDLES_H
#define VIRTUAL_MAC_HANDLES_H

#include "tests/virtual-mac/bridge/bridge.h"

#define IO_BAD_ARGUMENT ((int)0xe00002c2)
#define IO_UNSUPPORTED ((int)0xe00002c7)

typedef enum {
    HANDLE_ITERATOR = 1 << 0,
    HANDLE_SERVICE = 1 << 1,
    HANDLE_CONNECTION = 1 << 2,
    HANDLE_ASSERTION = 1 << 3,
} HandleKind;

/* The handle keeps `object` alive. Numbers are never used twice. */
uint32_t handle_open(HandleKind kind, id object);

/* Both crash unless the handle is open and of one of the `kinds`. */
id handle_object(uint32_t handle, unsigned kinds, const char *caller);
void handle_close(uint32_t handle, unsigned kinds, const char *caller);

#endif
