#include "tests/virtual-mac/bridge/bridge.h"

enum { LOCK_READ_ONLY = 1, ROW_ALIGNMENT = 64, SIDE_MAX = 16384 };
enum { INVALID_ARGUMENT = -6661, ALLOCATION_FAILED = -6662, INVALID_PIXEL_FORMAT = -6680 };

int32_t CVPixelBufferCreate(const void *allocator, size_t width, size_t height, uint32_t format,
                            id attributes, id *out)
{
    ACCOUNT();
    WITH_POOL();
    if (attributes)
        (void)REQUIRE(attributes, NSDictionary);
    if (!out || width == 0 || height == 0 || width > SIDE_MAX || height > SIDE_MAX)
        return INVALID_ARGUMENT;
    *out = nil;
    if (image_pixel_size(format) == 0)
        return INVALID_PIXEL_FORMAT;
    if (bridge_step_fails("surface", NULL))
        return ALLOCATION_FAILED;

    size_t row = support_round_up(width * image_pixel_size(format), ROW_ALIGNMENT);
    Surface surface = {
        .size = row * height, .width = width, .height = height, .bytes_per_row = row};
    surface.bytes = memset(support_allocate(surface.size, 1), UCHAR_MAX, surface.size);
    CVPixelBuffer *buffer = [[CVPixelBuffer new] autorelease];
    buffer->image = (Image){surface, format};
    session_hold(HELD_PIXEL_BUFFER);
    *out = bridge_hand_over(buffer);
    return 0;
}

void CVPixelBufferRelease(id buffer)
{
    ACCOUNT();
    if (buffer)
        bridge_take_back(REQUIRE(buffer, CVPixelBuffer), __func__);
    [buffer release];
}

static unsigned *locks_of(CVPixelBuffer *buffer, uint64_t flags)
{
    Surface *surface = &buffer->image.surface;
    return flags & LOCK_READ_ONLY ? &surface->read_locks : &surface->write_locks;
}

int32_t CVPixelBufferLockBaseAddress(id buffer, uint64_t flags)
{
    ACCOUNT();
    ++*locks_of(REQUIRE(buffer, CVPixelBuffer), flags);
    return 0;
}

int32_t CVPixelBufferUnlockBaseAddress(id buffer, uint64_t flags)
{
    ACCOUNT();
    unsigned *locks = locks_of(REQUIRE(buffer, CVPixelBuffer), flags);
    if (*locks == 0)
        SESSION_CRASH("%s does not match a lock with the same flags", __func__);
    --*locks;
    return 0;
}

void *CVPixelBufferGetBaseAddress(id buffer)
{
    ACCOUNT();
    const Surface *surface = &REQUIRE(buffer, CVPixelBuffer)->image.surface;
    return surface->read_locks + surface->write_locks > 0 ? surface->bytes : NULL;
}

size_t CVPixelBufferGetBytesPerRow(id buffer)
{
    return REQUIRE(buffer, CVPixelBuffer)->image.surface.bytes_per_row;
}

size_t CVPixelBufferGetWidth(id buffer)
{
    return REQUIRE(buffer, CVPixelBuffer)->image.surface.width;
}

size_t CVPixelBufferGetHeight(id buffer)
{
    return REQUIRE(buffer, CVPixelBuffer)->image.surface.height;
}
