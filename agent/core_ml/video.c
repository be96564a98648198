#include "agent/core_ml/video.h"

#include <inttypes.h>

enum { FORMAT_GREY = 0x4C303038, FORMAT_GREY_FP16 = 0x4C303068, LOCK_READ_ONLY = 1 };

static const LibrarySymbol symbols[] = {
    {LIBRARY_NEEDS(Video, CVPixelBufferCreate)},
    {LIBRARY_NEEDS(Video, CVPixelBufferRelease)},
    {LIBRARY_NEEDS(Video, CVPixelBufferLockBaseAddress)},
    {LIBRARY_NEEDS(Video, CVPixelBufferUnlockBaseAddress)},
    {LIBRARY_NEEDS(Video, CVPixelBufferGetBaseAddress)},
    {LIBRARY_NEEDS(Video, CVPixelBufferGetBytesPerRow)},
    {LIBRARY_NEEDS(Video, CVPixelBufferGetWidth)},
    {LIBRARY_NEEDS(Video, CVPixelBufferGetHeight)},
    {0},
};

const Library video_library = {"CoreVideo",
                               "/System/Library/Frameworks/CoreVideo.framework/CoreVideo", symbols};

bool video_open(Video *video, Fault *fault)
{
    Error err;

    return library_open(&video_library, video, &err) || fault_from_error(fault, "libraries", &err);
}

PixelBuffer video_new_image(const Video *video, size_t width, size_t height, uint32_t format,
                            Fault *fault)
{
    PixelBuffer image = NULL;
    const int32_t status = video->CVPixelBufferCreate(NULL, width, height, format, NULL, &image);

    if (status != 0)
        fault_format(fault, "features", "CoreVideo gave no image of %zux%zu (status %" PRId32 ")",
                     width, height, status);
    return status == 0 ? image : NULL;
}

bool video_visit(const Video *video, PixelBuffer image, uint32_t format, TensorSet set,
                 TensorVisitor visitor, Fault *fault)
{
    const uint64_t flags = set == TENSORS_OUT ? LOCK_READ_ONLY : 0;
    const Element element = format == FORMAT_GREY_FP16 ? ELEMENT_FP16 : ELEMENT_UINT8;
    const size_t channels = format == FORMAT_GREY || format == FORMAT_GREY_FP16 ? 1 : 4;
    const size_t size = tensor_element_size(element);

    if (video->CVPixelBufferLockBaseAddress(image, flags) != 0)
        return fault_set(fault, "features", "CoreVideo would not lock an image");

    const TensorView view = {
        .bytes = video->CVPixelBufferGetBaseAddress(image),
        .element = element,
        .rank = 3,
        .sizes = {video->CVPixelBufferGetHeight(image), video->CVPixelBufferGetWidth(image),
                  channels},
        .strides = {video->CVPixelBufferGetBytesPerRow(image), channels * size, size},
    };
    const bool fits = view.bytes && view.sizes[1] * view.strides[1] <= view.strides[0];
    if (fits)
        visitor.visit(&view, visitor.context);
    video->CVPixelBufferUnlockBaseAddress(image, flags);
    return fits ||
           fault_set(fault, "features", "an image has the unknown format %#" PRIx32, format);
}
