/* Maps a Mach-O. tools/release/check_macho.py has already judged whether it is well formed. */
#include "tests/release/loader/image.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/release/loader/loader.h"

#define MH_MAGIC_64 0xfeedfacfU
#define LC_SEGMENT_64 0x19U
#define LC_DYLD_INFO_ONLY 0x80000022U
#define LC_MAIN 0x80000028U

enum {
    SG_READ_ONLY = 0x10,
    SECTION_TYPE_MASK = 0xff,
    S_MOD_INIT_FUNC_POINTERS = 0x9,
    S_INIT_FUNC_OFFSETS = 0x16,
};

typedef struct {
    uint32_t magic, cpu, subtype, file_type, command_count, command_bytes, flags, reserved;
} Header;

typedef struct {
    uint32_t kind, size;
} Command;

typedef struct {
    uint32_t kind, size;
    uint64_t entry_offset, stack_bytes;
} MainCommand;

typedef struct {
    char name[16], segment_name[16];
    uint64_t address, bytes;
    uint32_t offset, alignment, relocations, relocation_count, flags, reserved[3];
} Section;

bool image_is_macho(const char *path)
{
    uint32_t magic;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool is_macho = read(fd, &magic, sizeof magic) == sizeof magic && magic == MH_MAGIC_64;
    close(fd);
    return is_macho;
}

static const uint8_t *map_file(const char *path)
{
    struct stat info;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &info) != 0 || !image_is_macho(path))
        loader_fail("%s is not a Mach-O file", path);
    const uint8_t *file = mmap(NULL, (size_t)info.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (file == MAP_FAILED)
        loader_fail("cannot map %s", path);
    close(fd);
    return file;
}

static void add_segment(Image *image, const Segment *segment)
{
    const Section *sections = (const Section *)(segment + 1);
    for (uint32_t i = 0; i < segment->section_count; i++) {
        uint32_t type = sections[i].flags & SECTION_TYPE_MASK;
        if (type == S_MOD_INIT_FUNC_POINTERS || type == S_INIT_FUNC_OFFSETS)
            loader_fail("the program has initialisers, which this loader does not run");
    }
    if (image->segment_count == IMAGE_MAX_SEGMENTS)
        loader_fail("the program has too many segments");
    image->segments[image->segment_count++] = segment;
    if (strcmp(segment->name, "__TEXT") == 0)
        image->link_address = segment->address;
}

static void read_commands(Image *image)
{
    const Header *header = (const Header *)image->file;
    const uint8_t *next = image->file + sizeof *header;
    for (uint32_t i = 0; i < header->command_count; i++) {
        const Command *command = (const Command *)next;
        if (command->kind == LC_SEGMENT_64)
            add_segment(image, (const Segment *)command);
        else if (command->kind == LC_DYLD_INFO_ONLY)
            image->dyld_info = (const DyldInfo *)command;
        else if (command->kind == LC_MAIN)
            image->entry_offset = ((const MainCommand *)command)->entry_offset;
        next += command->size;
    }
    if (!image->segment_count || !image->entry_offset || !image->dyld_info)
        loader_fail("the program needs LC_MAIN and LC_DYLD_INFO_ONLY; chained fixups are not read");
}

/* The first segment is __PAGEZERO, which is never mapped. */
static void map_segments(Image *image)
{
    const Segment *last = image->segments[image->segment_count - 1];
    size_t bytes = last->address + last->memory_bytes - image->link_address;
    image->memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (image->memory == MAP_FAILED)
        loader_fail("cannot map %zu bytes", bytes);
    for (size_t i = 1; i < image->segment_count; i++) {
        const Segment *segment = image->segments[i];
        memcpy(image_segment_memory(image, segment), image->file + segment->file_offset,
               segment->file_bytes);
    }
}

/* Mach's protection bits are mmap's. */
static void protect_segments(const Image *image)
{
    for (size_t i = 1; i < image->segment_count; i++) {
        const Segment *segment = image->segments[i];
        char *start = (char *)image_segment_memory(image, segment);
        int protection = segment->flags & SG_READ_ONLY ? PROT_READ : segment->protection;
        __builtin___clear_cache(start, start + segment->memory_bytes);
        if (mprotect(start, segment->memory_bytes, protection) != 0)
            loader_fail("cannot protect %s", segment->name);
    }
}

ImageMain *image_load(const char *path)
{
    Image image = {.file = map_file(path)};
    read_commands(&image);
    map_segments(&image);
    fixups_apply(&image);
    protect_segments(&image);
    return (ImageMain *)(image.memory + image.entry_offset);
}
