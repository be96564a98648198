/* A model's files, and the weight format of MILBlob/Blob/StorageFormat.hpp in apple/coremltools.
 * Only what Apple's writer would produce is accepted: a Mac may compute nonsense from the rest. */
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/virtual-mac/mil/internal.h"

#define MODEL_PATH "@model_path/"
#define SENTINEL UINT32_C(0xDEADBEEF)

enum { VERSION = 2, ALIGNMENT = 64 };

typedef struct {
    uint32_t count, version;
    uint8_t reserved[56];
} Header;

typedef struct {
    uint32_t sentinel, code;
    uint64_t size, data_offset, padding_bits;
    uint8_t reserved[32];
} Record;

_Static_assert(sizeof(Header) == ALIGNMENT && sizeof(Record) == ALIGNMENT, "the file's layout");

static void refuse_links(MilProgram *program, char *path)
{
    for (char *end = path + strlen(program->folder); *end;) {
        end += 1 + strcspn(end + 1, "/");
        char kept = *end;
        *end = '\0';
        struct stat status;
        if (lstat(path, &status) == 0 && S_ISLNK(status.st_mode))
            mil_refuse(program, MIL_BAD_BUNDLE, "%s is a symbolic link", path);
        *end = kept;
    }
}

const MilFile *mil_file(MilProgram *program, const char *name)
{
    for (const MilFile *file = program->files; file; file = file->next) {
        if (support_equal(file->name, name))
            return file;
    }
    MIL_REQUIRE(program, !strstr(name, ".."), "%s is outside the model's folder", name);
    char *path = mil_allocate(program, PATH_MAX, 1);
    MIL_REQUIRE(program, snprintf(path, PATH_MAX, "%s/%s", program->folder, name) < PATH_MAX,
                "a path is too long");
    refuse_links(program, path);

    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    MIL_REQUIRE(program, descriptor >= 0, "cannot open %s", name);
    struct stat status;
    size_t size = fstat(descriptor, &status) == 0 ? (size_t)status.st_size : 0;
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    MIL_REQUIRE(program, bytes != MAP_FAILED, "%s is empty or not a file", name);

    MilFile *file = mil_allocate(program, 1, sizeof *file);
    *file = (MilFile){program->files, path + strlen(program->folder) + 1, bytes, size};
    program->files = file;
    return file;
}

static bool is_zero(const uint8_t *bytes, size_t size)
{
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0;
}

static Record read_record(MilProgram *program, const MilFile *file, size_t at)
{
    Record record;
    MIL_REQUIRE(program, at + sizeof record <= file->size,
                "%s has fewer records than its header counts", file->name);
    memcpy(&record, (const uint8_t *)file->bytes + at, sizeof record);
    MIL_REQUIRE(program, record.sentinel == SENTINEL, "the record at %zu has no sentinel", at);
    MIL_REQUIRE(program, record.data_offset == at + sizeof record,
                "the record at %zu does not point at its own data", at);
    MIL_REQUIRE(program, record.size <= file->size - record.data_offset,
                "the record at %zu runs past the end of the file", at);
    MIL_REQUIRE(program, is_zero(record.reserved, sizeof record.reserved),
                "the record at %zu has reserved bytes set", at);
    return record;
}

/* Checks the whole file on the way. */
static Record find_record(MilProgram *program, const MilFile *file, uint64_t offset)
{
    Header header;
    MIL_REQUIRE(program, file->size >= sizeof header, "%s has no header", file->name);
    memcpy(&header, file->bytes, sizeof header);
    MIL_REQUIRE(program,
                header.version == VERSION && is_zero(header.reserved, sizeof header.reserved),
                "%s does not have a version 2 header", file->name);

    Record found = {0};
    size_t end = sizeof header;
    for (uint32_t i = 0; i < header.count; i++) {
        size_t at = support_round_up(end, ALIGNMENT);
        Record record = read_record(program, file, at);
        if (at == offset)
            found = record;
        end = record.data_offset + record.size;
    }
    MIL_REQUIRE(program, end == file->size, "%s goes on after its last record", file->name);
    MIL_REQUIRE(program, found.sentinel, "no record starts at offset %" PRIu64, offset);
    return found;
}

const uint8_t *mil_blob(MilProgram *program, const char *path, uint64_t offset, const MilType *type)
{
    MIL_REQUIRE(program, strncmp(path, MODEL_PATH, strlen(MODEL_PATH)) == 0,
                "a weight path must start with " MODEL_PATH);
    const MilFile *file = mil_file(program, path + strlen(MODEL_PATH));
    Record record = find_record(program, file, offset);

    const MilElementFacts *element = &MIL_ELEMENTS[type->element];
    size_t size = mil_byte_count(type);
    MIL_REQUIRE(program, element->blob_code != 0 && record.code == element->blob_code,
                "the record's type code %" PRIu32 " is not that of %s", record.code, element->name);
    MIL_REQUIRE(program, record.size == size, "the record holds %" PRIu64 " bytes, not %zu",
                record.size, size);
    MIL_REQUIRE(program,
                record.padding_bits == size * CHAR_BIT - mil_element_count(type) * element->bits,
                "the record's count of padding bits is wrong");
    const uint8_t *data = (const uint8_t *)file->bytes + record.data_offset;
    MIL_REQUIRE(program, mil_is_padding_clear(data, type), "the record has padding bits set");
    return data;
}
