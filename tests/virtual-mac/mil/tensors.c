/* Operations that cut, join and combine tensors, and those on state. */
#include <math.h>
#include <string.h>

#include "tests/virtual-mac/mil/internal.h"

static long integer(const MilValue *value, size_t index)
{
    return lround(mil_number(value, index));
}

/* A negative index counts from the end. */
static long from_start(long index, size_t size)
{
    return index < 0 ? index + (long)size : index;
}

static bool is_masked(const MilStatement *statement, const char *name, size_t axis)
{
    const MilValue *mask = mil_argument(statement, name);
    return mask && integer(mask, axis);
}

static long slice_begin(const MilStatement *statement, size_t axis)
{
    size_t size = mil_argument(statement, "x")->type.dims[axis];
    if (is_masked(statement, "begin_mask", axis))
        return 0;
    return from_start(integer(mil_argument(statement, "begin"), axis), size);
}

static long slice_end(const MilStatement *statement, size_t axis)
{
    size_t size = mil_argument(statement, "x")->type.dims[axis];
    const MilValue *length = mil_argument(statement, "size");
    if (length ? integer(length, axis) == -1 : is_masked(statement, "end_mask", axis))
        return (long)size;
    if (length)
        return slice_begin(statement, axis) + integer(length, axis);
    return from_start(integer(mil_argument(statement, "end"), axis), size);
}

static MilType check_slice(MilProgram *program, const MilStatement *statement)
{
    MilType type = *mil_operand(program, mil_argument(statement, "x"));
    for (const MilArgument *given = statement->arguments; given; given = given->next) {
        if (!given->is_attribute && !support_equal(given->name, "x"))
            mil_constant(program, statement, given->name,
                         strstr(given->name, "_mask") ? MIL_BOOL : MIL_INT32, type.rank);
    }
    for (size_t axis = 0; axis < type.rank; axis++) {
        long begin = slice_begin(statement, axis);
        long end = slice_end(statement, axis);
        MIL_REQUIRE(program, 0 <= begin && begin < end && end <= (long)type.dims[axis],
                    "the slice is empty or out of range on axis %zu", axis);
        type.dims[axis] = (size_t)(end - begin);
    }
    return type;
}

static void run_slice(const MilStatement *statement)
{
    const MilValue *x = mil_argument(statement, "x");
    const MilType *type = &statement->result->type;
    size_t begin[MIL_RANK_MAX];
    for (size_t axis = 0; axis < type->rank; axis++)
        begin[axis] = (size_t)slice_begin(statement, axis);

    for (size_t i = 0; i < mil_element_count(type); i++) {
        size_t source = 0;
        for (size_t axis = type->rank, rest = i, step = 1; axis-- > 0;) {
            source += (begin[axis] + rest % type->dims[axis]) * step;
            rest /= type->dims[axis];
            step *= x->type.dims[axis];
        }
        statement->result->halves[i] = mil_to_half(mil_number(x, source));
    }
}

static size_t concat_axis(const MilStatement *statement)
{
    size_t rank = mil_argument(statement, "values")->type.rank;
    return (size_t)from_start(integer(mil_argument(statement, "axis"), 0), rank);
}

static MilType check_concat(MilProgram *program, const MilStatement *statement)
{
    mil_constant(program, statement, "axis", MIL_INT32, 1);
    const MilValue *interleave = mil_constant(program, statement, "interleave", MIL_BOOL, 1);
    MIL_SUPPORT(program, !integer(interleave, 0), "interleaving is not supported");
    MilType type = *mil_operand(program, mil_argument(statement, "values"));
    size_t axis = concat_axis(statement);
    MIL_REQUIRE(program, axis < type.rank, "concat has no such axis");

    size_t total = 0;
    for (const MilArgument *part = statement->arguments; part; part = part->next) {
        if (!support_equal(part->name, "values"))
            continue;
        type.dims[axis] = mil_operand(program, part->value)->dims[axis];
        MIL_REQUIRE(program, mil_same_type(&type, &part->value->type),
                    "the parts of concat differ off its axis");
        total += type.dims[axis];
    }
    type.dims[axis] = total;
    return type;
}

static void run_concat(const MilStatement *statement)
{
    size_t runs = 1;
    for (size_t axis = 0; axis < concat_axis(statement); axis++)
        runs *= statement->result->type.dims[axis];
    uint16_t *out = statement->result->halves;
    for (size_t run = 0; run < runs; run++) {
        for (const MilArgument *part = statement->arguments; part; part = part->next) {
            if (!support_equal(part->name, "values"))
                continue;
            size_t length = mil_element_count(&part->value->type) / runs;
            for (size_t i = 0; i < length; i++)
                *out++ = mil_to_half(mil_number(part->value, run * length + i));
        }
    }
}

static MilType check_binary(MilProgram *program, const MilStatement *statement)
{
    const MilType *x = mil_operand(program, mil_argument(statement, "x"));
    const MilType *y = mil_operand(program, mil_argument(statement, "y"));
    MIL_REQUIRE(program, mil_same_type(x, y) || y->rank == 0,
                "y of %s must be a scalar or have the shape of x", statement->name);
    return *x;
}

static void run_binary(const MilStatement *statement)
{
    const MilValue *x = mil_argument(statement, "x");
    const MilValue *y = mil_argument(statement, "y");
    bool is_sum = support_equal(statement->name, "add");
    for (size_t i = 0; i < mil_element_count(&x->type); i++) {
        double a = mil_number(x, i);
        double b = mil_number(y, y->type.rank == 0 ? 0 : i);
        statement->result->halves[i] = mil_to_half(is_sum ? a + b : a * b);
    }
}

static MilType check_unary(MilProgram *program, const MilStatement *statement)
{
    return *mil_operand(program, mil_argument(statement, "x"));
}

static void run_relu(const MilStatement *statement)
{
    const MilValue *x = mil_argument(statement, "x");
    for (size_t i = 0; i < mil_element_count(&x->type); i++)
        statement->result->halves[i] = mil_to_half(fmax(0, mil_number(x, i)));
}

static void run_silu(const MilStatement *statement)
{
    const MilValue *x = mil_argument(statement, "x");
    for (size_t i = 0; i < mil_element_count(&x->type); i++) {
        double number = mil_number(x, i);
        statement->result->halves[i] = mil_to_half(number / (1 + exp(-number)));
    }
}

static void run_identity(const MilStatement *statement)
{
    const MilValue *x = mil_argument(statement, "x");
    for (size_t i = 0; i < mil_element_count(&x->type); i++)
        statement->result->halves[i] = x->halves ? x->halves[i] : mil_to_half(mil_number(x, i));
}

static MilType check_state(MilProgram *program, const MilStatement *statement)
{
    MilType type = mil_argument(statement, "input")->type;
    MIL_REQUIRE(program, type.is_state && type.element == MIL_FP16, "%s needs an FP16 state",
                statement->name);
    type.is_state = false;
    const MilValue *data = mil_argument(statement, "data");
    MIL_REQUIRE(program, !data || (data->halves && mil_same_type(&type, &data->type)),
                "the data does not fit the state");
    return type;
}

static void run_read_state(const MilStatement *statement)
{
    const MilValue *state = mil_argument(statement, "input");
    memcpy(statement->result->halves, state->halves, mil_byte_count(&state->type));
}

static void run_write_state(const MilStatement *statement)
{
    const MilValue *state = mil_argument(statement, "input");
    memcpy(state->halves, mil_argument(statement, "data")->halves, mil_byte_count(&state->type));
}

const MilOperation MIL_TENSOR_OPERATIONS[] = {
    {"slice_by_index", .inputs = "x begin end begin_mask? end_mask?", .attributes = "",
     .check = check_slice, .run = run_slice},
    {"slice_by_size", .inputs = "x begin size", .attributes = "", .check = check_slice,
     .run = run_slice},
    {"concat", .inputs = "values* axis interleave", .attributes = "", .check = check_concat,
     .run = run_concat},
    {"add", .inputs = "x y", .attributes = "", .check = check_binary, .run = run_binary},
    {"mul", .inputs = "x y", .attributes = "", .check = check_binary, .run = run_binary},
    {"relu", .inputs = "x", .attributes = "", .check = check_unary, .run = run_relu},
    {"silu", .inputs = "x", .attributes = "", .check = check_unary, .run = run_silu},
    {"identity", .inputs = "x", .attributes = "", .check = check_unary, .run = run_identity},
    {"read_state", .first_opset = MIL_IOS18, .inputs = "input", .attributes = "",
     .check = check_state, .run = run_read_state},
    {"write_state", .first_opset = MIL_IOS18, .inputs = "input data", .attributes = "",
     .check = check_state, .run = run_write_state},
    {NULL},
};
