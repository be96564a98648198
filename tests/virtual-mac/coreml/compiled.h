/* A .mlmodelc: its making, its functions, and their inputs, outputs and states. */
#ifndef VIRTUAL_MAC_COREML_COMPILED_H
#define VIRTUAL_MAC_COREML_COMPILED_H

#include "tests/virtual-mac/coreml/array.h"
#include "tests/virtual-mac/coreml/error.h"
#include "tests/virtual-mac/coreml/image.h"

typedef struct {
    MilProgram *mil;
    cJSON *metadata;    /* in the form of metadata.json, or NULL */
    bool has_functions; /* false for an ordinary model, which has only `main` */
    FailureSubject subject;
} Compiled;

typedef enum { FEATURE_INPUT, FEATURE_OUTPUT, FEATURE_STATE } FeatureRole;

typedef struct {
    const MilValue *value;
    FeatureRole role;
    ArrayShape shape;
    uint32_t pixel_format; /* 0 unless it is an image */
    bool is_rgb;

    /* One of these, for the prediction in hand. */
    const Array *array;
    const Image *image;
} Feature;

/* Compiles a package into the temporary folder. Returns the path, for the caller to free, or NULL.
 */
char *compiled_make(const char *package, EngineError *error);

/* `compiled` must be closed whether this succeeds or not. */
bool compiled_open(Compiled *compiled, const char *folder, EngineError *error);
void compiled_close(Compiled *compiled);

/* A NULL name means the default function. */
const MilFunction *compiled_function(const Compiled *compiled, const char *name,
                                     EngineError *error);

/* Describes one of the function's inputs or outputs. False if Core ML has no type for it. */
bool compiled_feature(const Compiled *compiled, const MilFunction *function, const MilValue *value,
                      Feature *feature);

#endif
