/* Where a loaded model wants its inputs and puts its outputs, read from its modelAttributes. */
#ifndef ANEFLEET_AGENT_PROGRAM_TENSOR_LAYOUT_H
#define ANEFLEET_AGENT_PROGRAM_TENSOR_LAYOUT_H

#include "agent/model/tensor.h"
#include "common/base/json_writer.h"
#include "common/base/vec.h"
#include "common/hardware/shape.h"

typedef struct {
    uint32_t symbol_index; /* what a request calls it */
    char type[16];         /* "Float16", "Int8" and so on; "" if it is not given */
    bool is_data;          /* and not a state or a scalar parameter */
    uint32_t batches, depth, channels, height, width;
    uint32_t interleave; /* only recorded, as more than 1 would explain a wrong output */
    uint32_t batch_stride, depth_stride, plane_stride, row_stride; /* in bytes; 0 if not given */
    size_t size;                                                   /* of its surface, in bytes */
} Tensor;

typedef VEC(Tensor) Tensors;

typedef struct {
    uint32_t procedure;
    Tensors inputs; /* states and scalar parameters too */
    Tensors outputs;
} TensorLayout;

/* The layout of the named procedure, or with NULL of the first. `attributes` may be NULL. Fails
 * with `bad_attributes`, as it does for an image. Call tensor_layout_free either way. */
MUST_CHECK bool tensor_layout_read(TensorLayout *layout, const cJSON *attributes,
                                   const char *procedure, Error *err);

/* The layout that every public report gives for FP16: a row a channel, padded to 64 bytes. */
MUST_CHECK bool tensor_layout_assume(TensorLayout *layout, Shape shape, Error *err);

/* Whether there is one input and one output, FP16, of that shape, and inside their surfaces. */
bool tensor_layout_fits(const TensorLayout *layout, Shape shape);

void tensor_layout_free(TensorLayout *layout);

/* The names of all the procedures, for the caller to free with cJSON_Delete. `name` then points to
 * that of procedure `id`, or is NULL. */
cJSON *tensor_layout_procedures(const cJSON *attributes, uint32_t id, const char **name);

/* All of a view but its bytes. False if the type is unknown, or it does not fit its surface. */
MUST_CHECK bool tensor_layout_view(const Tensor *tensor, TensorView *view);

/* Writes the tensor's type, sizes and strides. */
void tensor_layout_write_tensor(const Tensor *tensor, JsonWriter *json, const char *name);

#endif
