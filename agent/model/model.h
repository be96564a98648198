/* A model's two files: the MIL program and the weights that it names. */
#ifndef ANEFLEET_AGENT_MODEL_MODEL_H
#define ANEFLEET_AGENT_MODEL_MODEL_H

#include "agent/model/blob.h"
#include "agent/model/conv.h"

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

/* Appends the text of model.mil. */
void model_add_mil(const Model *model, Buf *out);

/* Writes weight.bin, in a fixed amount of memory. */
MUST_CHECK bool model_write_weights(const Model *model, const char *path, Error *err);

#endif
