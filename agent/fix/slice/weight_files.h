/* The weight files of the new model. A blob, or a slice of one, is streamed from the old file when
 * the text first needs it. So what was shared stays shared, and nothing unused is carried over. */
#ifndef ANEFLEET_AGENT_FIX_SLICE_WEIGHT_FILES_H
#define ANEFLEET_AGENT_FIX_SLICE_WEIGHT_FILES_H

#include "agent/fix/slice/bits.h"
#include "agent/model/blob.h"
#include "common/base/file.h"

enum { WEIGHT_FILES_MAX = 100 /* each is open twice, and macOS allows 256 */ };

typedef struct {
    Path old_path, new_path;
    BlobReader reader;
    BlobFile writer;
} WeightFile;

/* Set the two models' folders, and zero the rest. The stages of a pipeline may share files. */
typedef struct {
    const char *old_folder, *new_folder;
    const char *stage; /* where the model.mil at hand is within those: "" or "/model0" */
    Interner paths;
    WeightFile *files[WEIGHT_FILES_MAX]; /* by path */
    Interner pieces;
    VEC(uint64_t) records; /* by piece */
    Buf read, packed;
} WeightFiles;

/* Part of a blob. Zero it for the whole. */
typedef struct {
    Runs runs;             /* in bits */
    uint64_t blob_bytes;   /* what the text says that the whole has */
    uint64_t element_bits; /* of the blob's type */
} BlobPiece;

/* Gives the piece's record in the new file of the same name. Fails with `bad_model`, `unreadable`,
 * `unwritable` or `interrupted`. */
MUST_CHECK bool weight_files_place(WeightFiles *weights, const BlobReference *blob, BlobPiece piece,
                                   uint64_t *record, Error *err);

/* Finishes the files and frees the rest. Call it after a failure too. */
MUST_CHECK bool weight_files_close(WeightFiles *weights, Error *err);

#endif
