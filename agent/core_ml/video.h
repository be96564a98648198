/* CoreVideo's pixel buffers, which hold a model's images. */
#ifndef ANEFLEET_AGENT_CORE_ML_VIDEO_H
#define ANEFLEET_AGENT_CORE_ML_VIDEO_H

#include "agent/darwin/fault.h"
#include "agent/darwin/library.h"
#include "agent/model/tensor.h"

typedef void *PixelBuffer;

typedef struct {
    int32_t (*CVPixelBufferCreate)(void *allocator, size_t width, size_t height, uint32_t format,
                                   void *attributes, PixelBuffer *buffer);
    void (*CVPixelBufferRelease)(PixelBuffer buffer);
    int32_t (*CVPixelBufferLockBaseAddress)(PixelBuffer buffer, uint64_t flags);
    int32_t (*CVPixelBufferUnlockBaseAddress)(PixelBuffer buffer, uint64_t flags);
    void *(*CVPixelBufferGetBaseAddress)(PixelBuffer buffer);
    size_t (*CVPixelBufferGetBytesPerRow)(PixelBuffer buffer);
    size_t (*CVPixelBufferGetWidth)(PixelBuffer buffer);
    size_t (*CVPixelBufferGetHeight)(PixelBuffer buffer);
} Video;

extern const Library video_library;

/* There is nothing to close. */
MUST_CHECK bool video_open(Video *video, Fault *fault);

/* A buffer for the caller to release, or NULL. */
PixelBuffer video_new_image(const Video *video, size_t width, size_t height, uint32_t format,
                            Fault *fault);

/* Shows the visitor an image of that format, as rows of pixels of channels. */
MUST_CHECK bool video_visit(const Video *video, PixelBuffer image, uint32_t format, TensorSet set,
                            TensorVisitor visitor, Fault *fault);

#endif
