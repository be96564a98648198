/* A view of an input or an output, wherever it lies and however it is padded. */
#ifndef ANEFLEET_AGENT_MODEL_TENSOR_H
#define ANEFLEET_AGENT_MODEL_TENSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TENSOR_MAX_RANK = 8 };

typedef enum {
    ELEMENT_FP16,
    ELEMENT_FP32,
    ELEMENT_FP64,
    ELEMENT_INT8,
    ELEMENT_UINT8,
    ELEMENT_INT32,
    ELEMENT_COUNT,
} Element;

typedef struct {
    uint8_t *bytes;
    Element element;
    uint32_t rank;
    size_t sizes[TENSOR_MAX_RANK];
    size_t strides[TENSOR_MAX_RANK]; /* in bytes */
} TensorView;

/* The tensors of a loaded model that can be visited. */
typedef enum {
    TENSORS_IN,       /* to write */
    TENSORS_OUT_NEXT, /* to write: where the next call puts its outputs, if we can choose that */
    TENSORS_OUT,      /* to read: the outputs of the last call */
} TensorSet;

/* Is called for each tensor of a set, in order of name. The view is valid until it returns. */
typedef struct {
    void (*visit)(const TensorView *view, void *context);
    void *context;
} TensorVisitor;

size_t tensor_element_size(Element element);
size_t tensor_count(const TensorView *view);

/* `index` counts the elements in row-major order. */
size_t tensor_offset(const TensorView *view, size_t index);
double tensor_get(const TensorView *view, size_t index);

/* The same elements, without the axes of size 1. */
TensorView tensor_squeeze(const TensorView *view);

/* Fills it with values that are never zero. Each depends only on the seed and on its coordinates
 * once squeezed, so padding an axis moves none. Floats are from 1/4 to 1 in size, and equal in
 * every precision. 32-bit integers are mostly positions or tokens, for which 1 is safe. */
void tensor_fill(const TensorView *view, uint64_t seed);

#endif
