#include "tests/virtual-mac/coreml/image.h"

#include <string.h>

#include "tests/virtual-mac/mil/internal.h"

enum { BGRA_SIZE = 4, BGRA_RED = 2 };

size_t image_pixel_size(uint32_t format)
{
    if (format == IMAGE_BGRA)
        return BGRA_SIZE;
    return format == IMAGE_GREY_HALF ? sizeof(uint16_t) : format == IMAGE_GREY;
}

static uint16_t sample(const Image *image, size_t row, size_t column, size_t byte)
{
    const uint8_t *pixel = image->surface.bytes + row * image->surface.bytes_per_row +
                           column * image_pixel_size(image->format);
    if (image->format != IMAGE_GREY_HALF)
        return mil_to_half(pixel[byte]);
    uint16_t half;
    memcpy(&half, pixel, sizeof half);
    return half;
}

bool image_read(const Image *image, bool is_rgb, const MilValue *tensor)
{
    uint16_t *out = tensor->halves;
    bool has_changed = false;
    for (size_t plane = 0; plane < tensor->type.dims[1]; plane++) {
        for (size_t row = 0; row < image->surface.height; row++) {
            for (size_t column = 0; column < image->surface.width; column++) {
                uint16_t half = sample(image, row, column, is_rgb ? BGRA_RED - plane : plane);
                has_changed |= *out != half;
                *out++ = half;
            }
        }
    }
    return has_changed;
}
