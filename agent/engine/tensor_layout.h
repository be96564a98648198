/* Where a loaded model wants its inputs and puts its outputs, read from its modelAttributes. */
#ifndef ANEFLEET_AGENT_ENGINE_TENSOR_LAYOUT_H
#define ANEFLEET_AGENT_ENGINE_TENSOR_LAYOUT_H

#include "common/base/json_writer.h"
#include "common/base/vec.h"
#include "common/hardware/shape.h"

typedef struct {
    uint32_t symbol_index; /* what a request calls it */
    char type[16];         /* "Float16", "Int8" and so on; "" if it is not given */
    uint32_t batches, channels, height, width;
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

/* The byte at which an FP16 element lies, counting the elements in row-major order. */
size_t tensor_layout_offset(const Tensor *tensor, uint32_t element);

/* Writes the tensor's type, sizes and strides. */
void tensor_layout_write_tensor(const Tensor *tensor, JsonWriter *json, const char *name);

#endif
