/* The memory behind an IOSurface. */
#ifndef VIRTUAL_MAC_SURFACE_H
#define VIRTUAL_MAC_SURFACE_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint8_t *bytes;
    size_t size, width, height, bytes_per_row;
    unsigned read_locks, write_locks;
    /* No two surfaces share one, and each write that the engine may know of changes it. */
    uint64_t generation;
} Surface;

void surface_note_written(Surface *surface);

#endif
