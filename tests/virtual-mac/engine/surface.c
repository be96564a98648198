#include "tests/virtual-mac/engine/surface.h"

void surface_note_written(Surface *surface)
{
    static _Atomic uint64_t generations;
    surface->generation = ++generations;
}
