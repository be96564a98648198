/* A mapped Mach-O, as image.c and fixups.c share it. The layouts are those of <mach-o/loader.h>. */
#ifndef ANEFLEET_TESTS_RELEASE_LOADER_IMAGE_H
#define ANEFLEET_TESTS_RELEASE_LOADER_IMAGE_H

#include <stddef.h>
#include <stdint.h>

enum { IMAGE_MAX_SEGMENTS = 8 };

typedef struct {
    uint32_t kind, size;
    char name[16];
    uint64_t address, memory_bytes, file_offset, file_bytes;
    int32_t max_protection, protection;
    uint32_t section_count, flags;
} Segment;

typedef struct {
    uint32_t offset, bytes;
} Extent;

typedef struct {
    uint32_t kind, size;
    Extent rebases, binds, weak_binds, lazy_binds, exports;
} DyldInfo;

typedef struct {
    const uint8_t *file;
    const Segment *segments[IMAGE_MAX_SEGMENTS];
    size_t segment_count;
    const DyldInfo *dyld_info;
    uint64_t entry_offset;
    uint8_t *memory;       /* where the header is mapped */
    uint64_t link_address; /* where the linker meant it to be */
} Image;

static inline uint8_t *image_segment_memory(const Image *image, const Segment *segment)
{
    return image->memory + (segment->address - image->link_address);
}

/* Slides the image's pointers and binds its imports, the lazy ones too. If any import is not on the
 * allow-list, it names them all and stops the loader. */
void fixups_apply(const Image *image);

#endif
