#include "agent/model/blob.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "common/base/file.h"

#define RECORD_SENTINEL UINT32_C(0xDEADBEEF)
#define FLUSH_BYTES (256 * KIB)

enum { FORMAT_VERSION = 2, ALIGNMENT = 64 };

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the format is little-endian");

typedef struct {
    uint32_t count;
    uint32_t version;
    uint64_t reserved[7];
} Header;

typedef struct {
    uint32_t sentinel;
    uint32_t type;
    uint64_t size;
    uint64_t data_offset; /* from the start of the file */
    uint64_t padding_bits;
    uint64_t reserved[4];
} BlobRecord;

_Static_assert(sizeof(Header) == ALIGNMENT && sizeof(BlobRecord) == ALIGNMENT, "64 bytes each");

static uint64_t aligned(uint64_t offset)
{
    return (offset + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

uint64_t blob_next_record(uint64_t record, uint64_t size)
{
    return aligned(record + sizeof(BlobRecord) + size);
}

bool blob_create(BlobFile *file, const char *path, uint32_t count, Error *err)
{
    const Header header = {.count = count, .version = FORMAT_VERSION};

    *file = (BlobFile){
        .path = path,
        .fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644),
        .pending = buf_new(4 * FLUSH_BYTES),
    };
    if (file->fd < 0)
        return error_errno(err, "unwritable", "cannot write %s", path);
    blob_add(file, &header, sizeof header);
    return true;
}

void blob_begin(BlobFile *file, BlobType type, uint64_t size)
{
    static const uint8_t zeros[ALIGNMENT];
    const uint64_t offset = aligned(file->size);
    const BlobRecord record = {
        .sentinel = RECORD_SENTINEL,
        .type = type,
        .size = size,
        .data_offset = offset + sizeof record,
    };

    blob_add(file, zeros, offset - file->size);
    blob_add(file, &record, sizeof record);
}

static void flush(BlobFile *file)
{
    if (!file->write_errno && !file_write_all(file->fd, file->pending.data, file->pending.size))
        file->write_errno = errno;
    buf_truncate(&file->pending, 0);
}

void blob_add(BlobFile *file, const void *bytes, size_t size)
{
    buf_add(&file->pending, bytes, size);
    file->size += size;
    if (file->pending.size >= FLUSH_BYTES)
        flush(file);
}

bool blob_close(BlobFile *file, Error *err)
{
    flush(file);
    if (close(file->fd) != 0 && !file->write_errno)
        file->write_errno = errno;

    errno = file->write_errno;
    const bool ok = file->write_errno
                        ? error_errno(err, "unwritable", "cannot write %s", file->path)
                        : buf_check(&file->pending, err);
    buf_free(&file->pending);
    return ok;
}
