/* A model as a list of MIL operations. mil.c writes it as text, and package.c as Core ML's
 * protobuf. Its names and their order are those of the profiler's model. */
#ifndef ANEFLEET_AGENT_GRAPH_GRAPH_H
#define ANEFLEET_AGENT_GRAPH_GRAPH_H

#include "agent/mil/type.h"
#include "agent/model/model.h"
#include "common/base/label.h"
#include "common/base/vec.h"

#define GRAPH_INPUT "x"
#define GRAPH_OUTPUT "y"
#define GRAPH_WEIGHTS_PATH "@model_path/" MODEL_WEIGHTS

enum {
    GRAPH_MAX_NUMBERS = 4,
    GRAPH_MAX_INPUTS = CONV_MAX_PARTS + 2, /* those of concat */
    GRAPH_MAX_ATTRIBUTES = 5,
};

/* A blob, a string, or a few numbers. An FP16 number is a Half's bits. */
typedef struct {
    MilType type;
    uint64_t blob_record; /* 0 unless it is a blob */
    Label text;
    int32_t numbers[GRAPH_MAX_NUMBERS];
} MilValue;

typedef struct {
    Label key;
    Label operand; /* the name of an earlier result; if it is empty, there is a value */
    MilValue value;
} MilParameter;

/* Parameters are in order of key. Inputs that share a key are one list. */
typedef struct {
    Label type, name;
    MilType result;
    MilParameter inputs[GRAPH_MAX_INPUTS], attributes[GRAPH_MAX_ATTRIBUTES];
    uint32_t input_count, attribute_count;
} MilOperation;

typedef struct {
    MilType input, output;
    VEC(MilOperation) operations;
} Graph;

typedef enum { GRAPH_FOR_TEXT, GRAPH_FOR_PACKAGE } GraphUse;

/* Fails only for lack of memory. Call graph_free either way. */
MUST_CHECK bool graph_build(Graph *graph, const Model *model, GraphUse use, Error *err);
void graph_free(Graph *graph);

/* How many numbers a value of this type has, unless it is a blob or a string. */
static inline uint32_t graph_number_count(const MilType *type)
{
    return type->rank == 0 ? 1 : type->sizes[0];
}

/* How many inputs, from `first` on, have its key. */
uint32_t graph_list_length(const MilOperation *operation, uint32_t first);

#endif
