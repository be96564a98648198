/* A model that we make, and its weights. agent/graph/ writes the program that names them. */
#ifndef ANEFLEET_AGENT_MODEL_MODEL_H
#define ANEFLEET_AGENT_MODEL_MODEL_H

#include "agent/model/blob.h"
#include "agent/model/conv.h"

/* What a model's folder holds. */
#define MODEL_TEXT "model.mil"
#define MODEL_WEIGHTS_FOLDER "weights"
#define MODEL_WEIGHTS MODEL_WEIGHTS_FOLDER "/weight.bin"

typedef enum {
    DIALECT_IOS18, /* program(1.3): macOS 15 and later */
    DIALECT_IOS16, /* program(1.0) */
    DIALECT_COUNT,
} Dialect;

extern const char *const model_dialect_names[DIALECT_COUNT];

typedef struct {
    Conv conv;
    Dialect dialect;
    uint32_t seed;
} Model;

typedef struct {
    BlobType type;
    uint64_t size;   /* in bytes */
    uint64_t record; /* its offset */
} ModelBlob;

/* The weights of each part; then a palette's table, or in ios16 int8's scales and zero points. */
typedef struct {
    ModelBlob items[CONV_MAX_PARTS];
    uint32_t count;
} ModelBlobs;

ModelBlobs model_blobs(const Model *model);

/* Writes weight.bin, in a fixed amount of memory. */
MUST_CHECK bool model_write_weights(const Model *model, const char *path, Error *err);

/* Makes `folder`, and writes into it the weights, and `program` as the file `name`. */
MUST_CHECK bool model_write(const Model *model, const char *folder, const char *name,
                            const Buf *program, Error *err);

#endif
