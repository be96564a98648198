/* Constants: plain, int8 and palettised. Operations from iOS 16 take their parameters as
 * attributes and those from iOS 18 as inputs. */
#include <math.h>

#include "tests/virtual-mac/mil/internal.h"

enum { SMALL_PALETTE = 16, IOS18_TABLE_RANK = 6 };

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

/* Makes the result compressed weights whose codes are the argument `name`. */
static const MilType *take_codes(MilProgram *program, const MilStatement *statement,
                                 const char *name)
{
    MilValue *result = statement->result;
    result->is_constant = true;
    result->producer = statement;
    result->codes = mil_argument(statement, name);
    MIL_SUPPORT(program, result->codes->blob, "%s must come from a weight file", name);
    return &result->codes->type;
}

static MilType take_quantized(MilProgram *program, const MilStatement *statement, const char *name)
{
    MilType type = *take_codes(program, statement, name);
    MIL_REQUIRE(program,
                (type.element == MIL_INT8 || type.element == MIL_UINT8) &&
                    type.rank == MIL_TENSOR_RANK,
                "%s must be 8-bit and of rank 4", name);
    statement->result->is_quantized = true;
    return type;
}

static void require_per_row(MilProgram *program, const MilStatement *statement, const char *name,
                            MilElement element, size_t rows)
{
    size_t rank = mil_argument(statement, name)->type.rank;
    MIL_REQUIRE(program, rank <= 1, "%s must be a scalar or a vector", name);
    mil_constant(program, statement, name, element, rank == 0 ? 1 : rows);
}

static MilType check_affine(MilProgram *program, const MilStatement *statement)
{
    MilType type = take_quantized(program, statement, "quantized_data");
    const MilValue *axis = mil_constant(program, statement, "axis", MIL_INT32, 1);
    MIL_REQUIRE(program, lround(mil_number(axis, 0)) == 0, "axis must be 0");
    require_per_row(program, statement, "scale", MIL_FP16, type.dims[0]);
    require_per_row(program, statement, "zero_point", type.element, type.dims[0]);
    type.element = MIL_FP16;
    return type;
}

static MilType check_blockwise(MilProgram *program, const MilStatement *statement)
{
    MilType type = take_quantized(program, statement, "data");
    const MilType *scale = &mil_argument(statement, "scale")->type;
    MIL_REQUIRE(program, scale->rank == type.rank, "scale must have the rank of data");
    size_t count = mil_element_count(scale);
    MIL_SUPPORT(program, count == scale->dims[0] && (count == 1 || count == type.dims[0]),
                "only one scale, or one for each output channel, is supported");
    mil_constant(program, statement, "scale", MIL_FP16, count);
    if (mil_argument(statement, "offset"))
        mil_constant(program, statement, "offset", type.element, count);
    type.element = MIL_FP16;
    return type;
}

static double of_row(const MilValue *value, size_t row)
{
    return value ? mil_number(value, mil_element_count(&value->type) == 1 ? 0 : row) : 0;
}

static void quantized_palette(const MilStatement *statement, size_t row,
                              uint16_t palette[MIL_PALETTE_MAX])
{
    const MilValue *zero_point = mil_argument(statement, "zero_point");
    double zero = of_row(zero_point ? zero_point : mil_argument(statement, "offset"), row);
    double scale = of_row(mil_argument(statement, "scale"), row);
    bool is_signed = statement->result->codes->type.element == MIL_INT8;
    for (int code = 0; code < MIL_PALETTE_MAX; code++)
        palette[code] = mil_to_half(scale * ((is_signed ? (int8_t)code : code) - zero));
}

static MilType check_ios18_lut(MilProgram *program, const MilStatement *statement)
{
    MilType type = *take_codes(program, statement, "indices");
    MIL_REQUIRE(program, type.element == MIL_UINT4 || type.element == MIL_UINT8,
                "indices must be uint4 or uint8");
    size_t entries = type.element == MIL_UINT4 ? SMALL_PALETTE : MIL_PALETTE_MAX;
    const MilType *table = &mil_constant(program, statement, "lut", MIL_FP16, entries)->type;
    MIL_REQUIRE(program, table->rank == IOS18_TABLE_RANK && table->dims[MIL_TENSOR_RANK] == entries,
                "lut must have the shape [1, 1, 1, 1, %zu, 1]", entries);
    type.element = MIL_FP16;
    return type;
}

static MilType check_ios16_lut(MilProgram *program, const MilStatement *statement)
{
    const MilType *packed = take_codes(program, statement, "indices");
    const MilType *table = &mil_argument(statement, "lut")->type;
    bool is_small = table->dims[0] == SMALL_PALETTE;
    MIL_REQUIRE(program, table->rank == 1, "lut must be a vector");
    mil_constant(program, statement, "lut", MIL_FP16, is_small ? SMALL_PALETTE : MIL_PALETTE_MAX);

    const MilValue *shape = mil_constant(program, statement, "shape", MIL_UINT32, MIL_TENSOR_RANK);
    MilType type = {is_small ? MIL_UINT4 : MIL_UINT8, .rank = MIL_TENSOR_RANK};
    for (size_t axis = 0; axis < type.rank; axis++)
        type.dims[axis] = (size_t)mil_number(shape, axis);
    MIL_REQUIRE(program,
                packed->element == MIL_UINT8 && packed->rank == 1 &&
                    packed->dims[0] == mil_byte_count(&type),
                "indices must be a vector of %zu uint8", mil_byte_count(&type));
    type.element = MIL_FP16;
    return type;
}

static void table_palette(const MilStatement *statement, size_t row,
                          uint16_t palette[MIL_PALETTE_MAX])
{
    (void)row;
    const MilValue *table = mil_argument(statement, "lut");
    for (size_t code = 0; code < mil_element_count(&table->type); code++)
        palette[code] = mil_to_half(mil_number(table, code));
}

const MilOperation MIL_WEIGHT_OPERATIONS[] = {
    {"const", .inputs = "", .attributes = "val", .check = check_const},
    {"constexpr_affine_dequantize", .inputs = "",
     .attributes = "axis quantized_data scale zero_point", .check = check_affine,
     .palette = quantized_palette},
    {"constexpr_blockwise_shift_scale", .first_opset = MIL_IOS18, .inputs = "data scale offset?",
     .attributes = "", .check = check_blockwise, .palette = quantized_palette},
    {"constexpr_lut_to_dense", .first_opset = MIL_IOS18, .inputs = "indices lut", .attributes = "",
     .check = check_ios18_lut, .palette = table_palette},
    {"constexpr_lut_to_dense", .last_opset = MIL_IOS18 - 1, .inputs = "",
     .attributes = "indices lut shape", .check = check_ios16_lut, .palette = table_palette},
    {NULL},
};
