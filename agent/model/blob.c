#include "agent/model/blob.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/file.h"

#define RECORD_SENTINEL UINT32_C(0xDEADBEEF)
#define FLUSH_BYTES (256 * KIB)

enum { FORMAT_VERSION = 2, ALIGNMENT = 64 };
enum { FIRST_SMALL_TYPE = 8, LAST_SMALL_TYPE = 13 }; /* of 1 to 6 bits */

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

bool blob_create(BlobFile *file, const char *path, Error *err)
{
    const Header header = {.version = FORMAT_VERSION};

    *file = (BlobFile){
        .path = path,
        .fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644),
        .pending = buf_new(FLUSH_BYTES),
    };
    if (file->fd < 0)
        return error_errno(err, "unwritable", "cannot write %s", path);
    blob_add(file, &header, sizeof header);
    return true;
}

uint64_t blob_begin(BlobFile *file, uint32_t type, uint64_t size, uint64_t unused_bits)
{
    static const uint8_t zeros[ALIGNMENT];
    const uint64_t offset = aligned(file->size);
    const BlobRecord record = {
        .sentinel = RECORD_SENTINEL,
        .type = type,
        .size = size,
        .data_offset = offset + sizeof record,
        .padding_bits = unused_bits,
    };

    blob_add(file, zeros, offset - file->size);
    blob_add(file, &record, sizeof record);
    file->count++;
    return offset;
}

static void write_out(BlobFile *file, const void *bytes, size_t size)
{
    if (!file->write_errno && !file_write_all(file->fd, bytes, size))
        file->write_errno = errno;
}

static void flush(BlobFile *file)
{
    write_out(file, file->pending.data, file->pending.size);
    buf_truncate(&file->pending, 0);
}

void blob_add(BlobFile *file, const void *bytes, size_t size)
{
    if (file->pending.size + size >= FLUSH_BYTES)
        flush(file);
    if (size >= FLUSH_BYTES)
        write_out(file, bytes, size);
    else
        buf_add(&file->pending, bytes, size);
    file->size += size;
}

bool blob_check(const BlobFile *file, Error *err)
{
    errno = file->write_errno;
    return file->write_errno ? error_errno(err, "unwritable", "cannot write %s", file->path)
                             : buf_check(&file->pending, err);
}

bool blob_close(BlobFile *file, Error *err)
{
    flush(file);
    if (lseek(file->fd, offsetof(Header, count), SEEK_SET) < 0 && !file->write_errno)
        file->write_errno = errno;
    write_out(file, &file->count, sizeof file->count);
    if (close(file->fd) != 0 && !file->write_errno)
        file->write_errno = errno;

    const bool ok = blob_check(file, err);
    buf_free(&file->pending);
    return ok;
}

bool blob_reader_read(const BlobReader *reader, uint64_t offset, void *bytes, size_t size,
                      Error *err)
{
    for (size_t done = 0; done < size;) {
        const ssize_t got =
            pread(reader->fd, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got == 0)
            return error_set(err, "bad_model", "%s is cut short", reader->path);
        if (got < 0 && errno != EINTR)
            return error_errno(err, "unreadable", "cannot read %s", reader->path);
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

static bool check_header(const BlobReader *reader, Error *err)
{
    Header header;

    if (!blob_reader_read(reader, 0, &header, sizeof header, err))
        return false;
    if (memcmp(&header, BLOB_LFS_POINTER, strlen(BLOB_LFS_POINTER)) == 0)
        return error_set(err, "bad_model", "%s " BLOB_LFS_ADVICE, reader->path);
    return header.version == FORMAT_VERSION ||
           error_set(err, "bad_model", "%s is no Core ML weight file of version %d", reader->path,
                     FORMAT_VERSION);
}

bool blob_reader_open(BlobReader *reader, const char *path, Error *err)
{
    struct stat status;

    *reader = (BlobReader){.path = path, .fd = file_open_to_read(path, err)};
    if (reader->fd < 0)
        return false;

    const bool ok = (fstat(reader->fd, &status) == 0 ||
                     error_errno(err, "unreadable", "cannot read %s", path)) &&
                    check_header(reader, err);
    if (ok)
        reader->size = (uint64_t)status.st_size;
    else
        close(reader->fd);
    return ok;
}

bool blob_reader_find(const BlobReader *reader, uint64_t record, BlobInfo *blob, Error *err)
{
    BlobRecord found;

    if (!blob_reader_read(reader, MIN_OF(record, reader->size), &found, sizeof found, err))
        return false;
    if (found.sentinel != RECORD_SENTINEL)
        return error_set(err, "bad_model",
                         "%s has no blob at offset %" PRIu64 ", where model.mil expects one",
                         reader->path, record);
    if (found.data_offset > reader->size || found.size > reader->size - found.data_offset)
        return error_set(err, "bad_model", "%s is cut short", reader->path);

    /* Before iOS 18 there were no such types, and the field may hold rubbish. */
    const bool is_small = found.type >= FIRST_SMALL_TYPE && found.type <= LAST_SMALL_TYPE;
    *blob =
        (BlobInfo){found.type, found.size, found.data_offset, is_small ? found.padding_bits : 0};
    return true;
}

void blob_reader_close(const BlobReader *reader)
{
    close(reader->fd);
}
