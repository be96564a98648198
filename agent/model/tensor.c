#include "agent/model/tensor.h"

#include <string.h>

#include "agent/model/half.h"
#include "common/base/rng.h"

enum { HALF_QUARTER = 0x3400 };

typedef union {
    Half fp16;
    float fp32;
    double fp64;
    int8_t int8;
    uint8_t uint8;
    int32_t int32;
} Number;

size_t tensor_element_size(Element element)
{
    static const size_t sizes[ELEMENT_COUNT] = {2, 4, 8, 1, 1, 4};

    return sizes[element];
}

size_t tensor_count(const TensorView *view)
{
    size_t count = 1;

    for (uint32_t axis = 0; axis < view->rank; axis++)
        count *= view->sizes[axis];
    return count;
}

size_t tensor_offset(const TensorView *view, size_t index)
{
    size_t offset = 0;

    for (uint32_t axis = view->rank; index > 0 && axis-- > 0;) {
        if (view->sizes[axis] > 1) {
            offset += index % view->sizes[axis] * view->strides[axis];
            index /= view->sizes[axis];
        }
    }
    return offset;
}

double tensor_get(const TensorView *view, size_t index)
{
    Number number = {.fp64 = 0};

    memcpy(&number, view->bytes + tensor_offset(view, index), tensor_element_size(view->element));
    switch (view->element) {
    case ELEMENT_FP16:
        return half_to_double(number.fp16);
    case ELEMENT_FP32:
        return number.fp32;
    case ELEMENT_FP64:
        return number.fp64;
    case ELEMENT_INT8:
        return number.int8;
    case ELEMENT_UINT8:
        return number.uint8;
    default:
        return number.int32;
    }
}

static Number draw(Element element, Rng *rng)
{
    const uint64_t bits = rng_next(rng);
    const Half half =
        (Half)((bits & HALF_SIGN) | (HALF_QUARTER + bits % (HALF_ONE - HALF_QUARTER)));

    switch (element) {
    case ELEMENT_FP16:
        return (Number){.fp16 = half};
    case ELEMENT_FP32:
        return (Number){.fp32 = (float)half_to_double(half)};
    case ELEMENT_FP64:
        return (Number){.fp64 = half_to_double(half)};
    case ELEMENT_INT8:
        return (Number){.int8 = (int8_t)(half_to_double(half) * INT8_MAX)};
    case ELEMENT_UINT8:
        return (Number){.uint8 = (uint8_t)(1 + bits % UINT8_MAX)};
    default:
        return (Number){.int32 = 1};
    }
}

TensorView tensor_squeeze(const TensorView *view)
{
    TensorView squeezed = {.bytes = view->bytes, .element = view->element};

    for (uint32_t axis = 0; axis < view->rank; axis++) {
        if (view->sizes[axis] != 1) {
            squeezed.sizes[squeezed.rank] = view->sizes[axis];
            squeezed.strides[squeezed.rank++] = view->strides[axis];
        }
    }
    return squeezed;
}

void tensor_fill(const TensorView *view, uint64_t seed)
{
    const TensorView squeezed = tensor_squeeze(view);
    const size_t count = tensor_count(view);

    for (size_t i = 0; i < count; i++) {
        Rng rng = {seed};
        for (size_t axis = squeezed.rank, rest = i; axis-- > 0; rest /= squeezed.sizes[axis])
            rng.state = rng_next(&rng) + rest % squeezed.sizes[axis];

        const Number number = draw(view->element, &rng);
        memcpy(view->bytes + tensor_offset(view, i), &number, tensor_element_size(view->element));
    }
}
