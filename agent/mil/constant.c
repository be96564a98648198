#include "agent/mil/constant.h"

static const ConstantForm forms[] = {
    {"const", .payload = "val"},
    {"constexpr_cast", .payload = "source_val"},
    {"constexpr_affine_dequantize", "quantized_data", .sides = {"scale", "zero_point"}},
    {"constexpr_blockwise_shift_scale", "data", .sides = {"scale", "offset"}},
    {"constexpr_lut_to_dense", "indices", .sides = {"lut"}, .is_palette = true},
    {"constexpr_sparse_to_dense", "nonzero_data", .mask = "mask"},
    {"constexpr_lut_to_sparse", "indices_nonzero_data", .mask = "indices_mask"},
    {"constexpr_sparse_blockwise_shift_scale", "nonzero_data", .mask = "data_mask"},
};

const ConstantForm *constant_form(const Statement *statement)
{
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (span_is(statement->operation, forms[i].operation))
            return &forms[i];
    return NULL;
}

uint32_t constant_packed_bits(const MilFunction *function, const Statement *statement)
{
    const Operand *table = mil_find(function, statement, "lut");

    if (!table || !mil_find(function, statement, "shape"))
        return 0;
    for (uint32_t bits = 1; bits <= 8; bits++)
        if (mil_type_count(&table->type) == UINT64_C(1) << bits)
            return bits;
    return 0;
}

static bool value_payload(const MilType *type, Payload *payload)
{
    const MilElementInfo *element = mil_element(type->element);
    bool is_empty = false;

    for (uint32_t i = 0; i < type->rank; i++)
        is_empty |= type->sizes[i] == 0;
    *payload = (Payload){type->element, element->is_float ? STORAGE_FLOAT : STORAGE_INTEGER,
                         mil_type_count(type) * element->bits, mil_type_bytes(type)};
    return payload->bits > 0 || is_empty;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most CONSTANT_MAX_CHAIN deep */
static bool follow(const MilFunction *function, const Operand *operand, uint32_t depth,
                   Payload *payload)
{
    if (!operand || depth > CONSTANT_MAX_CHAIN)
        return false;
    if (!operand->is_name)
        return value_payload(&operand->type, payload);

    const Statement *maker = mil_maker(function, operand);
    const ConstantForm *form = maker ? constant_form(maker) : NULL;
    if (!form)
        return false;

    /* An operation that leaves a weight sparse has two results: the mask, and then the data. */
    const bool has_two = form->mask && maker->result_count == 2;
    const char *key =
        has_two && operand->result == maker->first_result ? form->mask : form->payload;
    Payload mask = {0};
    if (!follow(function, mil_find(function, maker, key), depth + 1, payload) ||
        (form->mask && !has_two &&
         !follow(function, mil_find(function, maker, form->mask), depth + 1, &mask)))
        return false;
    payload->bits += mask.bits;
    payload->bytes += mask.bytes;
    if (form->mask || form->is_palette)
        payload->storage = form->mask ? STORAGE_SPARSE : STORAGE_PALETTE;

    const uint32_t packed_bits = constant_packed_bits(function, maker);
    if (packed_bits)
        payload->bits = mil_type_count(&operand->type) * packed_bits;
    return true;
}

bool constant_payload(const MilFunction *function, const Operand *operand, Payload *payload)
{
    return follow(function, operand, 0, payload);
}
