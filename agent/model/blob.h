/* Writing weight.bin, Core ML's blob file, as a stream.
 *
 * A 64-byte header comes first. Each blob then has a 64-byte record, at a multiple of 64, followed
 * by its data. The layout is that of mlmodel/src/MILBlob/Blob/StorageFormat.hpp in
 * apple/coremltools. macOS 27 computes wrong results from a wrong record, and reports no error. */
#ifndef ANEFLEET_AGENT_MODEL_BLOB_H
#define ANEFLEET_AGENT_MODEL_BLOB_H

#include "common/base/buf.h"
#include "common/hardware/shape.h"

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
} BlobFile;

/* Creates the file, for `count` blobs. On success, end with blob_close. */
MUST_CHECK bool blob_create(BlobFile *file, const char *path, uint32_t count, Error *err);

/* Starts the next blob, whose `size` bytes must then be added. As with a Buf, failure shows at the
 * end. */
void blob_begin(BlobFile *file, BlobType type, uint64_t size);
void blob_add(BlobFile *file, const void *bytes, size_t size);

MUST_CHECK bool blob_close(BlobFile *file, Error *err);

#endif
