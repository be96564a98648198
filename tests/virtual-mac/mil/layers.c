/* The operations with weights: the 1x1 convolution, linear and matmul. They differ only in how
 * their tensors lie, so each is checked and then described as a MilLayer. */
#include <math.h>

#include "tests/virtual-mac/mil/internal.h"

enum { CIN_MAX = 32512, MATRIX_RANK = 2 };

/* The elements from one index of `axis` to the next. */
static size_t stride_of(const MilType *type, size_t axis)
{
    size_t stride = 1;
    while (++axis < type->rank)
        stride *= type->dims[axis];
    return stride;
}

/* Completes a layer that has its input, weight and cin_axis. The two axes are those on which the
 * input and the output have their channels. Returns the output's type. */
static MilType take_layer(MilProgram *program, MilStatement *statement, MilLayer layer,
                          size_t input_axis, size_t output_axis)
{
    const MilValue *weight = layer.weight;
    MilType type = layer.input->type;
    layer.cin = weight->type.dims[layer.cin_axis];
    layer.cout = weight->type.dims[1 - layer.cin_axis];
    MIL_REQUIRE(program, weight->type.element == MIL_FP16 && layer.cin == type.dims[input_axis],
                "the weight of %s does not fit its input", statement->name);
    MIL_SUPPORT(program, layer.input->halves && (weight->blob || weight->codes),
                "%s needs a computed input and weights from a file", statement->name);
    MIL_SUPPORT(program, layer.cin <= CIN_MAX, "%s needs at most %d input channels",
                statement->name, CIN_MAX);
    layer.bias = mil_argument(statement, "bias");
    MilType vector = {MIL_FP16, 1, .dims = {layer.cout}};
    MIL_REQUIRE(program,
                !layer.bias ||
                    (layer.bias->is_constant && mil_same_type(&layer.bias->type, &vector)),
                "bias of %s must be a constant vector of %zu fp16", statement->name, layer.cout);

    layer.columns = mil_element_count(&type) / layer.cin;
    layer.input_stride = stride_of(&type, input_axis);
    type.dims[input_axis] = type.dims[output_axis];
    type.dims[output_axis] = layer.cout;
    layer.output_stride = stride_of(&type, output_axis);
    statement->layer = layer;
    return type;
}

static void require_all(MilProgram *program, const MilStatement *statement, const char *name,
                        size_t count, long wanted)
{
    const MilValue *value = mil_constant(program, statement, name, MIL_INT32, count);
    for (size_t i = 0; i < count; i++)
        MIL_SUPPORT(program, lround(mil_number(value, i)) == wanted, "conv needs %s of %ld", name,
                    wanted);
}

static MilType check_conv(MilProgram *program, MilStatement *statement)
{
    require_all(program, statement, "strides", 2, 1);
    require_all(program, statement, "dilations", 2, 1);
    require_all(program, statement, "pad", 4, 0);
    require_all(program, statement, "groups", 1, 1);
    const char *padding = mil_constant(program, statement, "pad_type", MIL_STRING, 1)->text;
    MIL_REQUIRE(program,
                support_equal(padding, "valid") || support_equal(padding, "same") ||
                    support_equal(padding, "custom"),
                "%s is not a pad_type", padding);

    MilLayer layer = {mil_argument(statement, "weight"), mil_argument(statement, "x"),
                      .cin_axis = 1};
    const MilType *weight = &layer.weight->type;
    MIL_REQUIRE(program,
                mil_operand(program, layer.input)->rank == MIL_TENSOR_RANK &&
                    weight->rank == MIL_TENSOR_RANK,
                "the weight of conv does not fit its input");
    MIL_SUPPORT(program, weight->dims[2] == 1 && weight->dims[3] == 1, "conv needs a 1x1 kernel");
    return take_layer(program, statement, layer, 1, 1);
}

/* Requires a matrix and a stack of matrices. Returns the last axis of the latter. */
static size_t check_matrices(MilProgram *program, const MilStatement *statement, MilLayer layer)
{
    size_t rank = mil_operand(program, layer.input)->rank;
    MIL_SUPPORT(program, rank >= MATRIX_RANK && layer.weight->type.rank == MATRIX_RANK,
                "%s needs weights of rank 2 and an input of rank 2 to 4", statement->name);
    return rank - 1;
}

static MilType check_linear(MilProgram *program, MilStatement *statement)
{
    MilLayer layer = {mil_argument(statement, "weight"), mil_argument(statement, "x"),
                      .cin_axis = 1};
    size_t last = check_matrices(program, statement, layer);
    return take_layer(program, statement, layer, last, last);
}

static bool is_set(MilProgram *program, const MilStatement *statement, const char *name)
{
    return mil_number(mil_constant(program, statement, name, MIL_BOOL, 1), 0) > 0;
}

/* The sums run along the last axis of x and the last but one of y, unless that is transposed. */
static MilType check_matmul(MilProgram *program, MilStatement *statement)
{
    const MilValue *x = mil_argument(statement, "x");
    const MilValue *y = mil_argument(statement, "y");
    bool x_sums_last = !is_set(program, statement, "transpose_x");
    bool y_sums_last = is_set(program, statement, "transpose_y");
    MIL_SUPPORT(program, x->is_constant != y->is_constant, "matmul needs exactly one constant");

    MilLayer layer = x->is_constant ? (MilLayer){x, y, .cin_axis = x_sums_last}
                                    : (MilLayer){y, x, .cin_axis = y_sums_last};
    size_t last = check_matrices(program, statement, layer);
    if (x->is_constant)
        return take_layer(program, statement, layer, y_sums_last ? last : last - 1, last - 1);
    return take_layer(program, statement, layer, x_sums_last ? last : last - 1, last);
}

const MilOperation MIL_LAYER_OPERATIONS[] = {
    {"conv", .inputs = "x weight bias? strides pad_type pad dilations groups", .attributes = "",
     .check_layer = check_conv, .run = mil_run_layer},
    {"linear", .inputs = "x weight bias?", .attributes = "", .check_layer = check_linear,
     .run = mil_run_layer},
    {"matmul", .inputs = "x y transpose_x transpose_y", .attributes = "",
     .check_layer = check_matmul, .run = mil_run_layer},
    {NULL},
};
