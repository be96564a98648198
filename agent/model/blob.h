/* Writing and reading weight.bin, Core ML's blob file, as a stream.
 *
 * A 64-byte header comes first. Each blob then has a 64-byte record, at a multiple of 64, followed
 * by its data. The layout is that of mlmodel/src/MILBlob/Blob/StorageFormat.hpp in
 * apple/coremltools. macOS 27 computes wrong results from a wrong record, and reports no error. */
#ifndef ANEFLEET_AGENT_MODEL_BLOB_H
#define ANEFLEET_AGENT_MODEL_BLOB_H

#include "common/base/buf.h"
#include "common/hardware/shape.h"

/* What a clone without Git LFS has in place of each large file. */
#define BLOB_LFS_POINTER "version https://git-lfs"
#define BLOB_LFS_ADVICE "is only a Git LFS pointer: fetch the file with `git lfs pull`"

/* A MIL program names a blob by the offset of its record. */
enum { BLOB_FIRST_RECORD = 64 };

/* The offset of the record that follows a blob of `size` bytes. */
uint64_t blob_next_record(uint64_t record, uint64_t size);

typedef struct {
    const char *path;
    int fd;
    uint64_t size; /* so far, `pending` included */
    Buf pending;
    int write_errno;
    uint32_t count; /* of blobs so far */
} BlobFile;

/* On success, end with blob_close. */
MUST_CHECK bool blob_create(BlobFile *file, const char *path, Error *err);

/* Starts the next blob, whose `size` bytes must then be added, and returns its record's offset.
 * `type` is a BlobType or another of Core ML's. As with a Buf, failure shows only when asked. */
uint64_t blob_begin(BlobFile *file, uint32_t type, uint64_t size, uint64_t unused_bits);
void blob_add(BlobFile *file, const void *bytes, size_t size);

/* Both fail with `unwritable` if any write did. */
MUST_CHECK bool blob_check(const BlobFile *file, Error *err);
MUST_CHECK bool blob_close(BlobFile *file, Error *err);

typedef struct {
    const char *path;
    int fd;
    uint64_t size;
} BlobReader;

typedef struct {
    uint32_t type;
    uint64_t size, data_offset;
    uint64_t unused_bits; /* of its last byte, if its elements are smaller than one */
} BlobInfo;

/* These fail with `unreadable` or `bad_model`. After an open, end with blob_reader_close. */
MUST_CHECK bool blob_reader_open(BlobReader *reader, const char *path, Error *err);
MUST_CHECK bool blob_reader_find(const BlobReader *reader, uint64_t record, BlobInfo *blob,
                                 Error *err);
MUST_CHECK bool blob_reader_read(const BlobReader *reader, uint64_t offset, void *bytes,
                                 size_t size, Error *err);
void blob_reader_close(const BlobReader *reader);

#endif
