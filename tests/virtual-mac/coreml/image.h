/* The memory of a CVPixelBuffer. */
#ifndef VIRTUAL_MAC_COREML_IMAGE_H
#define VIRTUAL_MAC_COREML_IMAGE_H

#include "tests/virtual-mac/engine/surface.h"
#include "tests/virtual-mac/mil/mil.h"

enum { IMAGE_BGRA = 0x42475241, IMAGE_GREY = 0x4C303038, IMAGE_GREY_HALF = 0x4C303068 };

typedef struct {
    Surface surface;
    uint32_t format;
} Image;

/* 0 for an unknown format. */
size_t image_pixel_size(uint32_t format);

/* Fills a tensor of the image's size, one plane to a colour. Returns whether it changed. */
bool image_read(const Image *image, bool is_rgb, const MilValue *tensor);

#endif
