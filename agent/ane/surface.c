#include "agent/ane/surface.h"

#include <inttypes.h>
#include <string.h>

#define PAGE_BYTES (16 * KIB)

static const LibrarySymbol symbols[] = {
    {LIBRARY_NEEDS(SurfaceKit, IOSurfaceCreate)},
    {LIBRARY_NEEDS(SurfaceKit, IOSurfaceLock)},
    {LIBRARY_NEEDS(SurfaceKit, IOSurfaceUnlock)},
    {LIBRARY_NEEDS(SurfaceKit, IOSurfaceGetBaseAddress)},
    {LIBRARY_NEEDS(SurfaceKit, IOSurfaceGetAllocSize)},
    {0},
};

const Library surface_library = {
    "IOSurface",
    "/System/Library/Frameworks/IOSurface.framework/IOSurface",
    symbols,
};

bool surface_open_kit(SurfaceKit *kit, Error *err)
{
    return cf_open(&kit->cf, err) && library_open(&surface_library, kit, err);
}

/* One row of plain bytes, which suits a tensor of any type and shape. */
static CfRef create(const SurfaceKit *kit, int64_t size)
{
    const Cf *cf = &kit->cf;
    const CfEntry entries[] = {
        {"IOSurfaceWidth", cf_new_number(cf, size)},
        {"IOSurfaceHeight", cf_new_number(cf, 1)},
        {"IOSurfaceBytesPerElement", cf_new_number(cf, 1)},
        {"IOSurfaceBytesPerRow", cf_new_number(cf, size)},
        {"IOSurfaceAllocSize", cf_new_number(cf, size)},
        {"IOSurfacePixelFormat", cf_new_number(cf, 0)},
    };
    CfRef properties = cf_new_dictionary(cf, entries, COUNT_OF(entries));
    CfRef ref = properties ? kit->IOSurfaceCreate(properties) : NULL;

    cf_release(cf, properties);
    return ref;
}

bool surface_new(Surface *surface, const SurfaceKit *kit, size_t size, Fault *fault)
{
    const size_t rounded = (size + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;

    *surface = (Surface){.kit = kit, .ref = create(kit, (int64_t)rounded), .size = rounded};
    if (!surface->ref || kit->IOSurfaceGetAllocSize(surface->ref) < rounded)
        return fault_set(fault, "surface", "IOSurfaceCreate gave no surface of %zu bytes", rounded);

    uint8_t *bytes = surface_lock(surface, SURFACE_WRITE, fault);
    if (!bytes)
        return false;
    memset(bytes, 0, rounded);
    surface_unlock(surface, SURFACE_WRITE);
    return true;
}

void surface_free(Surface *surface)
{
    if (surface->ref)
        cf_release(&surface->kit->cf, surface->ref);
    *surface = (Surface){0};
}

uint8_t *surface_lock(const Surface *surface, SurfaceAccess access, Fault *fault)
{
    const int32_t status = surface->kit->IOSurfaceLock(surface->ref, access, NULL);

    if (status != 0) {
        fault_format(fault, "surface", "IOSurfaceLock gave status %#" PRIx32, (uint32_t)status);
        return NULL;
    }
    uint8_t *bytes = surface->kit->IOSurfaceGetBaseAddress(surface->ref);
    if (!bytes) {
        surface_unlock(surface, access);
        fault_format(fault, "surface", "a locked surface has no address");
    }
    return bytes;
}

void surface_unlock(const Surface *surface, SurfaceAccess access)
{
    surface->kit->IOSurfaceUnlock(surface->ref, access, NULL);
}
