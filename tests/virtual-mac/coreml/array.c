#include "tests/virtual-mac/coreml/array.h"

#include <limits.h>
#include <string.h>

#include "tests/virtual-mac/core/session.h"

enum { FIRST_MACOS_WITH_INT8 = 26, TYPE_BITS_MASK = 0xffff };

size_t array_element_size(long type)
{
    bool is_known = type == ARRAY_FLOAT16 || type == ARRAY_FLOAT32 || type == ARRAY_DOUBLE ||
                    type == ARRAY_INT32 ||
                    (type == ARRAY_INT8 && !session_is_before(FIRST_MACOS_WITH_INT8, 0));
    return is_known ? (size_t)(type & TYPE_BITS_MASK) / CHAR_BIT : 0;
}

static size_t row_bytes(const ArrayShape *shape)
{
    return shape->dims[shape->rank - 1] * array_element_size(shape->type);
}

static size_t row_count(const ArrayShape *shape)
{
    return array_count(shape) / shape->dims[shape->rank - 1];
}

Array array_new(const ArrayShape *shape, size_t alignment)
{
    Array array = {*shape, support_round_up(row_bytes(shape), alignment), NULL};
    size_t size = row_count(shape) * array.row_stride;
    array.bytes = memset(support_allocate(size, 1), UCHAR_MAX, size);
    return array;
}

size_t array_count(const ArrayShape *shape)
{
    size_t count = 1;
    for (size_t axis = 0; axis < shape->rank; axis++)
        count *= shape->dims[axis];
    return count;
}

size_t array_stride(const Array *array, size_t axis)
{
    const ArrayShape *shape = &array->shape;
    if (axis == shape->rank - 1)
        return 1;
    size_t stride = array->row_stride * shape->dims[shape->rank - 1] / row_bytes(shape);
    for (size_t inner = axis + 1; inner < shape->rank - 1; inner++)
        stride *= shape->dims[inner];
    return stride;
}

bool array_has_shape(const Array *array, const ArrayShape *shape)
{
    return array->shape.type == shape->type && array->shape.rank == shape->rank &&
           memcmp(array->shape.dims, shape->dims, shape->rank * sizeof shape->dims[0]) == 0;
}

/* The stretches of an array that have no padding inside. */
typedef struct {
    size_t count, bytes;
} Runs;

static Runs runs_of(const Array *array)
{
    Runs rows = {row_count(&array->shape), row_bytes(&array->shape)};
    return rows.bytes == array->row_stride ? (Runs){1, rows.count * rows.bytes} : rows;
}

bool array_read(const Array *array, void *packed)
{
    Runs runs = runs_of(array);
    bool has_changed = false;
    for (size_t i = 0; i < runs.count; i++) {
        uint8_t *to = (uint8_t *)packed + i * runs.bytes;
        const uint8_t *from = array->bytes + i * array->row_stride;
        if (memcmp(to, from, runs.bytes) != 0) {
            memcpy(to, from, runs.bytes);
            has_changed = true;
        }
    }
    return has_changed;
}

void array_write(const Array *array, const void *packed)
{
    Runs runs = runs_of(array);
    for (size_t i = 0; i < runs.count; i++)
        memcpy(array->bytes + i * array->row_stride, (const uint8_t *)packed + i * runs.bytes,
               runs.bytes);
}
