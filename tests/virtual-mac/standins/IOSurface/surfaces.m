#include "tests/virtual-mac/bridge/bridge.h"
#include "tests/virtual-mac/core/failure.h"

enum { LOCK_READ_ONLY = 1 };

NSString *const kIOSurfaceWidth = @"IOSurfaceWidth";
NSString *const kIOSurfaceHeight = @"IOSurfaceHeight";
NSString *const kIOSurfaceBytesPerElement = @"IOSurfaceBytesPerElement";
NSString *const kIOSurfaceBytesPerRow = @"IOSurfaceBytesPerRow";
NSString *const kIOSurfaceAllocSize = @"IOSurfaceAllocSize";
NSString *const kIOSurfacePixelFormat = @"IOSurfacePixelFormat";

static size_t property(NSDictionary *properties, NSString *key, size_t otherwise)
{
    id value = [properties objectForKey:key];
    if (!value)
        return otherwise;
    return [bridge_require(value, [NSNumber class], [key UTF8String]) unsignedLongValue];
}

id IOSurfaceCreate(id dictionary)
{
    ACCOUNT();
    WITH_POOL();
    NSDictionary *properties = REQUIRE(dictionary, NSDictionary);
    Surface surface = {.width = property(properties, kIOSurfaceWidth, 0),
                       .height = property(properties, kIOSurfaceHeight, 0)};
    size_t packed_row = surface.width * property(properties, kIOSurfaceBytesPerElement, 1);
    surface.bytes_per_row = property(properties, kIOSurfaceBytesPerRow, packed_row);
    size_t rows_size = surface.bytes_per_row * surface.height;
    surface.size = property(properties, kIOSurfaceAllocSize, rows_size);
    if (surface.size == 0 || surface.size > UINT32_MAX || surface.size < rows_size ||
        surface.bytes_per_row < packed_row || failure_at("surface", NULL).effect != EFFECT_NONE)
        return nil;

    surface.bytes = support_allocate(surface.size, 1);
    surface_note_written(&surface);
    IOSurface *object = [[IOSurface new] autorelease];
    object->surface = surface;
    session_hold(HELD_SURFACE);
    return bridge_hand_over(object);
}

static unsigned *locks_of(Surface *surface, uint32_t options)
{
    return options & LOCK_READ_ONLY ? &surface->read_locks : &surface->write_locks;
}

int32_t IOSurfaceLock(id object, uint32_t options, uint32_t *seed)
{
    ACCOUNT();
    Surface *surface = &REQUIRE(object, IOSurface)->surface;
    ++*locks_of(surface, options);
    if (seed)
        *seed = (uint32_t)surface->generation;
    return 0;
}

int32_t IOSurfaceUnlock(id object, uint32_t options, uint32_t *seed)
{
    ACCOUNT();
    Surface *surface = &REQUIRE(object, IOSurface)->surface;
    if (*locks_of(surface, options) == 0)
        SESSION_CRASH("%s does not match an IOSurfaceLock with the same options", __func__);
    --*locks_of(surface, options);
    if (!(options & LOCK_READ_ONLY))
        surface_note_written(surface);
    if (seed)
        *seed = (uint32_t)surface->generation;
    return 0;
}

void *IOSurfaceGetBaseAddress(id object)
{
    ACCOUNT();
    return REQUIRE(object, IOSurface)->surface.bytes;
}

size_t IOSurfaceGetAllocSize(id object)
{
    return REQUIRE(object, IOSurface)->surface.size;
}

size_t IOSurfaceGetBytesPerRow(id object)
{
    return REQUIRE(object, IOSurface)->surface.bytes_per_row;
}

size_t IOSurfaceGetWidth(id object)
{
    return REQUIRE(object, IOSurface)->surface.width;
}

size_t IOSurfaceGetHeight(id object)
{
    return REQUIRE(object, IOSurface)->surface.height;
}
