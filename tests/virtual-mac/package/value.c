/* Types and values, from the protobuf to MIL text. */
#include <inttypes.h>
#include <limits.h>
#include <string.h>

#include "tests/virtual-mac/package/internal.h"

enum { TYPE_TENSOR = 1, TYPE_STATE = 5, STATE_WRAPPED = 1 };
enum { TENSOR_ELEMENT = 1, TENSOR_RANK = 2, TENSOR_DIMENSIONS = 3 };
enum { DIMENSION_CONSTANT = 1, CONSTANT_SIZE = 1 };
enum { VALUE_TYPE = 2, VALUE_IMMEDIATE = 3, VALUE_BLOB = 5, BLOB_FILE = 1, BLOB_OFFSET = 2 };
enum { IMMEDIATE_TENSOR = 1, LIST_VALUES = 1 };
typedef enum { FLOATS = 1, INTS = 2, BOOLS = 3, STRINGS = 4, LONGS = 5, BYTES = 7 } ListField;

/* Each type's DataType, and the one list in which coremltools puts its immediate values. */
static const struct {
    uint64_t code;
    ListField list;
} ELEMENTS[MIL_ELEMENT_KINDS] = {
    [MIL_FP16] = {10, BYTES},   [MIL_FP32] = {11, FLOATS}, [MIL_UINT1] = {37, BYTES},
    [MIL_UINT2] = {36, BYTES},  [MIL_UINT3] = {39, BYTES}, [MIL_UINT4] = {35, BYTES},
    [MIL_UINT6] = {38, BYTES},  [MIL_UINT8] = {31, BYTES}, [MIL_INT4] = {25, BYTES},
    [MIL_INT8] = {21, BYTES},   [MIL_INT32] = {23, INTS},  [MIL_UINT32] = {33, BYTES},
    [MIL_UINT64] = {34, LONGS}, [MIL_BOOL] = {1, BOOLS},   [MIL_STRING] = {2, STRINGS},
};

static MilType read_tensor_type(Wire tensor)
{
    MilType type = {0};
    uint64_t code = wire_number(tensor, TENSOR_ELEMENT);
    while (type.element < MIL_ELEMENT_KINDS && ELEMENTS[type.element].code != code)
        type.element++;
    WIRE_REQUIRE(tensor.reader, type.element < MIL_ELEMENT_KINDS,
                 "the data type %" PRIu64 " is not supported", code);
    for (Wire rest = tensor, dimension; wire_next(&rest, TENSOR_DIMENSIONS, &dimension);) {
        uint64_t size =
            wire_number(wire_field(dimension, DIMENSION_CONSTANT, "a fixed size"), CONSTANT_SIZE);
        WIRE_REQUIRE(tensor.reader,
                     type.rank < MIL_RANK_MAX && size > 0 &&
                         size <= UINT32_MAX / mil_element_count(&type),
                     "a tensor's dimensions are out of range");
        type.dims[type.rank++] = size;
    }
    WIRE_REQUIRE(tensor.reader, wire_number(tensor, TENSOR_RANK) == type.rank,
                 "a tensor's rank is not the count of its dimensions");
    return type;
}

static void write_tensor_type(const Text *text, const MilType *type)
{
    const char *element = MIL_ELEMENTS[type->element].name;
    if (type->rank == 0 && text->opset >= MIL_IOS18) {
        fputs(element, text->file);
        return;
    }
    fprintf(text->file, "tensor<%s, [", element);
    for (size_t axis = 0; axis < type->rank; axis++)
        fprintf(text->file, "%s%zu", axis > 0 ? ", " : "", type->dims[axis]);
    fputs("]>", text->file);
}

MilType value_write_type(const Text *text, Wire type)
{
    bool is_state = wire_has(type, TYPE_STATE);
    if (is_state)
        type = wire_field(wire_field(type, TYPE_STATE, "a state"), STATE_WRAPPED, "a state's type");
    MilType tensor = read_tensor_type(wire_field(type, TYPE_TENSOR, "a tensor type"));
    fputs(is_state ? "state<" : "", text->file);
    write_tensor_type(text, &tensor);
    fputs(is_state ? ">" : "", text->file);
    return tensor;
}

static void write_string(const Text *text, Wire field)
{
    const char *string = wire_as_text(field);
    WIRE_REQUIRE(field.reader, !strpbrk(string, "\"\n"), "a string holds a quote or a line end");
    fprintf(text->file, "\"%s\"", string);
}

static void write_blob(const Text *text, Wire blob)
{
    fputs("BLOBFILE(path = ", text->file);
    write_tensor_type(text, &(MilType){.element = MIL_STRING});
    fputc('(', text->file);
    write_string(text, wire_field(blob, BLOB_FILE, "a blob's file name"));
    fputs("), offset = ", text->file);
    write_tensor_type(text, &(MilType){.element = MIL_UINT64});
    fprintf(text->file, "(%" PRIu64 "))", wire_number(blob, BLOB_OFFSET));
}

static double fixed_width_number(const uint8_t *bytes, MilElement element, size_t index)
{
    union {
        uint16_t half;
        uint32_t whole;
        float single;
    } word = {.whole = 0};
    if (MIL_ELEMENTS[element].bits <= CHAR_BIT)
        return mil_unpack(bytes, element, index);
    size_t size = mil_byte_count(&(MilType){.element = element});
    memcpy(&word, bytes + index * size, size);
    if (element == MIL_FP16)
        return mil_from_half(word.half);
    return element == MIL_FP32 ? (double)word.single : (double)word.whole;
}

static bool is_fixed_width(MilElement element)
{
    return ELEMENTS[element].list == BYTES || ELEMENTS[element].list == FLOATS;
}

static void write_number(const Text *text, Wire *values, MilElement element, size_t index)
{
    if (element == MIL_FP16 || element == MIL_FP32)
        fprintf(text->file, "%a", fixed_width_number(values->at, element, index));
    else if (is_fixed_width(element))
        fprintf(text->file, "%.0f", fixed_width_number(values->at, element, index));
    else if (element == MIL_BOOL)
        fputs(wire_varint(values) ? "true" : "false", text->file);
    else
        fprintf(text->file, "%" PRId64, (int64_t)wire_varint(values));
}

/* One for each axis that has a boundary just before element `index`. */
static void write_brackets(const Text *text, const MilType *type, size_t index, char bracket)
{
    for (size_t axis = type->rank, span = 1; axis-- > 0;) {
        span *= type->dims[axis];
        if (index % span == 0)
            fputc(bracket, text->file);
    }
}

static void write_immediate(const Text *text, Wire tensor, const MilType *type)
{
    Wire list = wire_field(tensor, ELEMENTS[type->element].list, "the list for a value's type");
    Wire values = wire_field(list, LIST_VALUES, "a list's values");
    if (type->element == MIL_STRING) {
        write_string(text, values);
        return;
    }
    bool is_fixed = is_fixed_width(type->element);
    WIRE_REQUIRE(list.reader, !is_fixed || (size_t)(values.end - values.at) == mil_byte_count(type),
                 "a value does not have the bytes of its type");
    WIRE_REQUIRE(list.reader, mil_is_padding_clear(values.at, type),
                 "a value has padding bits set");
    for (size_t i = 0; i < mil_element_count(type); i++) {
        fputs(i > 0 ? ", " : "", text->file);
        write_brackets(text, type, i, '[');
        write_number(text, &values, type->element, i);
        write_brackets(text, type, i + 1, ']');
    }
    WIRE_REQUIRE(list.reader, is_fixed || values.at == values.end,
                 "a value has more elements than its type");
}

void value_write(const Text *text, Wire value)
{
    MilType type = value_write_type(text, wire_field(value, VALUE_TYPE, "a value's type"));
    fputc('(', text->file);
    if (wire_has(value, VALUE_BLOB)) {
        write_blob(text, wire_field(value, VALUE_BLOB, "a blob"));
    } else {
        Wire immediate = wire_field(value, VALUE_IMMEDIATE, "an immediate value");
        write_immediate(text, wire_field(immediate, IMMEDIATE_TENSOR, "a tensor value"), &type);
    }
    fputc(')', text->file);
}
