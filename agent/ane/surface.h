/* IOSurface: the shared memory that holds a model's inputs and outputs. */
#ifndef ANEFLEET_AGENT_ANE_SURFACE_H
#define ANEFLEET_AGENT_ANE_SURFACE_H

#include "agent/darwin/cf.h"
#include "agent/darwin/fault.h"

typedef struct {
    CfRef (*IOSurfaceCreate)(CfRef properties);
    int32_t (*IOSurfaceLock)(CfRef surface, uint32_t options, uint32_t *seed);
    int32_t (*IOSurfaceUnlock)(CfRef surface, uint32_t options, uint32_t *seed);
    void *(*IOSurfaceGetBaseAddress)(CfRef surface);
    size_t (*IOSurfaceGetAllocSize)(CfRef surface);

    Cf cf;
} SurfaceKit;

typedef struct {
    const SurfaceKit *kit;
    CfRef ref;
    size_t size; /* in bytes */
} Surface;

/* The values are IOSurface's lock options. */
typedef enum { SURFACE_WRITE = 0, SURFACE_READ = 1 } SurfaceAccess;

extern const Library surface_library;

/* There is nothing to close. Fails as library_open does. */
MUST_CHECK bool surface_open_kit(SurfaceKit *kit, Error *err);

/* Makes a surface of at least `size` bytes, all zero. Free it even after a failure. */
MUST_CHECK bool surface_new(Surface *surface, const SurfaceKit *kit, size_t size, Fault *fault);

/* A zeroed Surface may be freed too. */
void surface_free(Surface *surface);

/* The bytes, or NULL. Unlock with the same access, and before any evaluation. */
uint8_t *surface_lock(const Surface *surface, SurfaceAccess access, Fault *fault);
void surface_unlock(const Surface *surface, SurfaceAccess access);

#endif
