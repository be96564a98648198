/* Constants: plain, quantised and palettised. Operations from iOS 16 take their parameters as
 * attributes and those from iOS 18 as inputs. */
#include <math.h>

#include "tests/virtual-mac/mil/internal.h"

static MilType check_const(MilProgram *program, const MilStatement *statement)
{
    (void)program;
    const MilValue *literal = mil_argument(statement, "val");
    MilValue *result = statement->result;
    result->is_constant = true;
    result->text = literal->text;
    result->numbers = literal->numbers;
    result->blob = literal->blob;
    return literal->type;
}

/* Makes the result one block of compressed weights, whose codes are the argument `name`. */
static MilType take_codes(MilProgram *program, const MilStatement *statement, const char *name)
{
    MilValue *result = statement->result;
    result->is_constant = true;
    result->codes = mil_argument(statement, name);
    MIL_SUPPORT(program, result->codes->blob, "%s must come from a weight file", name);
    MilType type = result->codes->type;
    MIL_SUPPORT(program, type.rank >= 1 && type.rank <= MIL_TENSOR_RANK,
                "%s must be of rank 1 to 4", name);
    result->code_element = type.element;
    for (size_t axis = 0; axis < MIL_RANK_MAX; axis++)
        result->blocks[axis] = 1;
    return type;
}

static MilType as_fp16(MilType type)
{
    type.element = MIL_FP16;
    return type;
}

/* The FP16 argument `name`, whose shape counts the blocks along each axis of the codes and then has
 * `more_axes`. */
static const MilValue *take_blocks(MilProgram *program, const MilStatement *statement,
                                   const char *name, size_t more_axes)
{
    const MilType *codes = &statement->result->codes->type;
    const MilType *type = &mil_argument(statement, name)->type;
    MIL_REQUIRE(program, type->rank == codes->rank + more_axes, "%s must be of rank %zu", name,
                codes->rank + more_axes);
    for (size_t axis = 0; axis < codes->rank; axis++) {
        MIL_REQUIRE(program, codes->dims[axis] % type->dims[axis] == 0,
                    "%s does not divide axis %zu into whole blocks", name, axis);
        statement->result->blocks[axis] = type->dims[axis];
    }
    return mil_constant(program, statement, name, MIL_FP16, mil_element_count(type));
}

static const MilValue *per_channel(MilProgram *program, const MilStatement *statement,
                                   const char *name, MilElement element, size_t channels)
{
    size_t rank = mil_argument(statement, name)->type.rank;
    MIL_REQUIRE(program, rank <= 1, "%s must be a scalar or a vector", name);
    return mil_constant(program, statement, name, element, rank == 0 ? 1 : channels);
}

static MilType check_affine(MilProgram *program, const MilStatement *statement)
{
    MilType type = take_codes(program, statement, "quantized_data");
    MIL_REQUIRE(program, type.element == MIL_INT8 || type.element == MIL_UINT8,
                "quantized_data must be 8-bit");
    long given = lround(mil_number(mil_constant(program, statement, "axis", MIL_INT32, 1), 0));
    size_t axis = (size_t)(given < 0 ? given + (long)type.rank : given);
    MIL_REQUIRE(program, axis < type.rank, "quantized_data has no such axis");

    MilValue *result = statement->result;
    result->blocks[axis] = type.dims[axis];
    result->scale = per_channel(program, statement, "scale", MIL_FP16, type.dims[axis]);
    result->zero = per_channel(program, statement, "zero_point", type.element, type.dims[axis]);
    return as_fp16(type);
}

static MilType check_blockwise(MilProgram *program, const MilStatement *statement)
{
    MilType type = take_codes(program, statement, "data");
    unsigned bits = MIL_ELEMENTS[type.element].bits;
    MIL_REQUIRE(program, bits == 4 || bits == 8, "data must be 4-bit or 8-bit");
    MilValue *result = statement->result;
    result->scale = take_blocks(program, statement, "scale", 0);
    result->zero = mil_argument(statement, "offset");
    if (result->zero) {
        MilType offset = as_fp16(result->zero->type);
        MIL_REQUIRE(program, mil_same_type(&offset, &result->scale->type),
                    "offset must have the shape of scale");
        mil_constant(program, statement, "offset",
                     result->zero->type.element == MIL_FP16 ? MIL_FP16 : type.element,
                     mil_element_count(&offset));
    }
    return as_fp16(type);
}

/* The type of the indices into a table of that length; MIL_ELEMENT_KINDS if there is none. */
static MilElement index_element(size_t entries)
{
    for (MilElement element = MIL_UINT1; element <= MIL_UINT8; element++) {
        if (entries == (size_t)1 << MIL_ELEMENTS[element].bits)
            return element;
    }
    return MIL_ELEMENT_KINDS;
}

static MilType check_ios18_lut(MilProgram *program, const MilStatement *statement)
{
    MilType type = take_codes(program, statement, "indices");
    statement->result->table = take_blocks(program, statement, "lut", 2);
    const size_t *each = statement->result->table->type.dims + type.rank;
    MIL_REQUIRE(program, index_element(each[0]) == type.element,
                "indices must be unsigned, and lut must have an entry for each of their values");
    MIL_SUPPORT(program, each[1] == 1, "a lut of vectors is not supported");
    return as_fp16(type);
}

static MilType check_ios16_lut(MilProgram *program, const MilStatement *statement)
{
    MilType packed = take_codes(program, statement, "indices");
    const MilType *table = &mil_argument(statement, "lut")->type;
    const MilType *sizes = &mil_argument(statement, "shape")->type;
    MilType type = {index_element(table->dims[0]), .rank = sizes->dims[0]};
    MIL_REQUIRE(program,
                table->rank == 1 && type.element != MIL_ELEMENT_KINDS && type.element != MIL_UINT3,
                "lut must be a vector of 2, 4, 16, 64 or 256");
    MIL_REQUIRE(program, sizes->rank == 1 && type.rank <= MIL_TENSOR_RANK,
                "shape must be a vector of 1 to 4");
    MilValue *result = statement->result;
    result->table = mil_constant(program, statement, "lut", MIL_FP16, table->dims[0]);
    result->code_element = type.element;

    const MilValue *shape = mil_constant(program, statement, "shape", MIL_UINT32, type.rank);
    for (size_t axis = 0; axis < type.rank; axis++)
        type.dims[axis] = (size_t)mil_number(shape, axis);
    MIL_REQUIRE(program,
                packed.element == MIL_UINT8 && packed.rank == 1 &&
                    packed.dims[0] == mil_byte_count(&type),
                "indices must be a vector of %zu uint8", mil_byte_count(&type));
    MIL_REQUIRE(program, mil_is_padding_clear(result->codes->blob, &type),
                "indices has padding bits set");
    return as_fp16(type);
}

const MilOperation MIL_WEIGHT_OPERATIONS[] = {
    {"const", .inputs = "", .attributes = "val", .check = check_const},
    {"constexpr_affine_dequantize", .inputs = "",
     .attributes = "axis quantized_data scale zero_point", .check = check_affine},
    {"constexpr_blockwise_shift_scale", .first_opset = MIL_IOS18, .inputs = "data scale offset?",
     .attributes = "", .check = check_blockwise},
    {"constexpr_lut_to_dense", .first_opset = MIL_IOS18, .inputs = "indices lut", .attributes = "",
     .check = check_ios18_lut},
    {"constexpr_lut_to_dense", .last_opset = MIL_IOS18 - 1, .inputs = "",
     .attributes = "indices lut shape", .check = check_ios16_lut},
    {NULL},
};
