/* The memory of an MLMultiArray. */
#ifndef VIRTUAL_MAC_COREML_ARRAY_H
#define VIRTUAL_MAC_COREML_ARRAY_H

#include "tests/virtual-mac/mil/mil.h"

typedef enum {
    ARRAY_FLOAT16 = 65552,
    ARRAY_FLOAT32 = 65568,
    ARRAY_DOUBLE = 65600,
    ARRAY_INT8 = 131080,
    ARRAY_INT32 = 131104,
} ArrayType;

typedef struct {
    ArrayType type;
    size_t rank;
    size_t dims[MIL_RANK_MAX];
} ArrayShape;

/* The last axis is contiguous, and rows may be padded. */
typedef struct {
    ArrayShape shape;
    size_t row_stride; /* in bytes */
    uint8_t *bytes;
} Array;

/* The bytes of one element; 0 if this macOS has no such type. */
size_t array_element_size(long type);

/* Its rows take a multiple of `alignment` bytes, and every bit is set. The caller frees `bytes`. */
Array array_new(const ArrayShape *shape, size_t alignment);

size_t array_count(const ArrayShape *shape);

/* In elements. */
size_t array_stride(const Array *array, size_t axis);

bool array_has_shape(const Array *array, const ArrayShape *shape);

/* Copy to and from packed elements. Reading returns whether `packed` changed. */
bool array_read(const Array *array, void *packed);
void array_write(const Array *array, const void *packed);

#endif
