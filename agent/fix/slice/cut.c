#include "agent/fix/slice/cut.h"

#define WHOLE ((Cut){CUT_NONE, 0, 1})
#define IMPOSSIBLE ((Cut){CUT_IMPOSSIBLE, 0, 1})

static Cut cut_tensor(const MilType *type, uint32_t axis, uint32_t rows)
{
    if (axis >= type->rank || mil_type_count(type) == 0 || rows % type->sizes[axis] != 0)
        return IMPOSSIBLE;
    return (Cut){CUT_TENSOR, axis, rows / type->sizes[axis]};
}

/* A table, a scale or an offset. */
static Cut cut_side(const MilFunction *function, const Statement *maker, const MilType *type,
                    uint32_t axis)
{
    const MilType *dense = &function->results.items[maker->first_result].type;
    int32_t along = INT32_MAX;

    if (mil_type_count(type) == 1 || constant_packed_bits(function, maker))
        return WHOLE;
    if (type->rank == 1 && span_is(maker->operation, "constexpr_affine_dequantize")) {
        if (!mil_number(function, maker, "axis", &along) || along >= (int32_t)dense->rank)
            return IMPOSSIBLE;
        return along + (along < 0 ? (int32_t)dense->rank : 0) == (int32_t)axis
                   ? cut_tensor(type, 0, dense->sizes[axis])
                   : WHOLE;
    }
    if (type->rank < dense->rank)
        return IMPOSSIBLE;
    return type->sizes[axis] == 1 ? WHOLE : cut_tensor(type, axis, dense->sizes[axis]);
}

static Cut cut_payload(const MilFunction *function, const Statement *maker, const Operand *payload,
                       uint32_t axis)
{
    const MilType *dense = &function->results.items[maker->first_result].type;
    const uint32_t packed_bits = constant_packed_bits(function, maker);

    if (!packed_bits)
        return payload->type.rank == dense->rank
                   ? cut_tensor(&payload->type, axis, dense->sizes[axis])
                   : IMPOSSIBLE;
    return !payload->is_name && payload->type.element == MIL_UINT8 &&
                   mil_type_count(&payload->type) == (mil_type_count(dense) * packed_bits + 7) / 8
               ? (Cut){CUT_PACKED, axis, 1}
               : IMPOSSIBLE;
}

Cut cut_parameter(const MilFunction *function, const Statement *maker, const Operand *parameter,
                  uint32_t axis)
{
    const ConstantForm *form = constant_form(maker);
    const Span key = parameter->key;

    if (span_is(key, "name") || span_is(key, "axis") || span_is(key, "vector_axis") ||
        span_is(key, "output_dtype"))
        return WHOLE;
    if (span_is(key, "shape"))
        return parameter->is_name || !parameter->type.element ? IMPOSSIBLE : (Cut){CUT_SHAPE, 0, 1};
    if (parameter == mil_find(function, maker, form->payload))
        return cut_payload(function, maker, parameter, axis);
    for (size_t i = 0; i < COUNT_OF(form->sides); i++)
        if (form->sides[i] && parameter == mil_find(function, maker, form->sides[i]))
            return cut_side(function, maker, &parameter->type, axis);
    return IMPOSSIBLE;
}

Slice cut_apply(Cut cut, Slice slice)
{
    return (Slice){cut.axis, slice.from / cut.scale, slice.to / cut.scale};
}

uint64_t cut_common_step(uint64_t a, uint64_t b)
{
    uint64_t divisor = a, rest = b;

    if (MIN_OF(a, b) == 0 || MAX_OF(a, b) > SHAPE_MAX_CHANNELS)
        return 0;
    while (rest > 0) {
        const uint64_t next = divisor % rest;
        divisor = rest;
        rest = next;
    }
    return a / divisor * b;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most CONSTANT_MAX_CHAIN deep */
static uint64_t step_of(const MilFunction *function, const Operand *constant, uint32_t axis,
                        uint32_t depth)
{
    if (depth > CONSTANT_MAX_CHAIN || axis >= constant->type.rank ||
        mil_type_bytes(&constant->type) == 0)
        return 0;
    if (!constant->is_name)
        return 1;

    const Statement *maker = mil_maker(function, constant);
    const ConstantForm *form = maker ? constant_form(maker) : NULL;
    if (!form || form->mask || maker->nested || maker->result_count != 1 ||
        !mil_find(function, maker, form->payload))
        return 0;

    uint64_t step = 1;
    for (uint32_t i = 0; i < maker->operand_count && step > 0; i++) {
        const Operand *parameter = &function->operands.items[maker->first_operand + i];
        const Cut cut = cut_parameter(function, maker, parameter, axis);
        if (cut.kind == CUT_IMPOSSIBLE)
            return 0;
        if (cut.kind == CUT_TENSOR)
            step = cut_common_step(
                step,
                cut.scale * cut_common_step(1, step_of(function, parameter, cut.axis, depth + 1)));
    }
    return step;
}

uint64_t cut_step(const MilFunction *function, const Operand *constant, uint32_t axis)
{
    return step_of(function, constant, axis, 0);
}

MilType slice_type(MilType type, Slice slice)
{
    type.sizes[slice.axis] = slice.to - slice.from;
    return type;
}
