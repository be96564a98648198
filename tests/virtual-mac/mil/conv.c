/* The 1x1 convolution.
 *
 * It sums in fixed point with a step of 2^-16 and overflows from 32768, as measured on M4 and M6 in
 * 751K/Apple-Neural-Engine-Microarchitecture-Study-M6. That is the harsher of the two published
 * accounts: tiny products vanish. Integers are also what an emulator runs fastest. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "tests/virtual-mac/mil/internal.h"

enum {
    CIN_MAX = 32512,
    OPERAND_FRACTION_BITS = 24, /* holds every finite FP16 number exactly */
    SUM_FRACTION_BITS = 16,
    NIBBLE_BITS = 4,
    NIBBLE_MASK = 0xf,
};
#define SUM_OVERFLOW 32768.0
#define PRODUCT_PER_SUM_STEP (INT64_C(1) << (2 * OPERAND_FRACTION_BITS - SUM_FRACTION_BITS))

static void require_all(MilProgram *program, const MilStatement *statement, const char *name,
                        size_t count, long wanted)
{
    const MilValue *value = mil_constant(program, statement, name, MIL_INT32, count);
    for (size_t i = 0; i < count; i++)
        MIL_SUPPORT(program, lround(mil_number(value, i)) == wanted, "conv needs %s of %ld", name,
                    wanted);
}

static MilType check_conv(MilProgram *program, const MilStatement *statement)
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

    const MilValue *x = mil_argument(statement, "x");
    const MilValue *weight = mil_argument(statement, "weight");
    MilType type = *mil_operand(program, x);
    const size_t *dims = weight->type.dims;
    MIL_REQUIRE(program,
                type.rank == MIL_TENSOR_RANK && weight->type.rank == MIL_TENSOR_RANK &&
                    weight->type.element == MIL_FP16 && dims[1] == type.dims[1],
                "the weight of conv does not fit its input");
    MIL_SUPPORT(program, x->halves && (weight->blob || weight->codes),
                "conv needs a computed input and weights from a file");
    MIL_SUPPORT(program, dims[2] == 1 && dims[3] == 1 && dims[1] <= CIN_MAX,
                "conv needs a 1x1 kernel and at most %d input channels", CIN_MAX);
    if (mil_argument(statement, "bias"))
        mil_constant(program, statement, "bias", MIL_FP16, dims[0]);
    type.dims[1] = dims[0];
    return type;
}

/* Every FP16 bit pattern in fixed point. Infinity and NaN overflow any product but zero. */
static const int64_t *fixed_point_table(void)
{
    static int64_t table[UINT16_MAX + 1];
    if (table[UINT16_MAX] == 0) {
        for (size_t half = 0; half < LENGTH_OF(table); half++) {
            double number = mil_from_half((uint16_t)half);
            table[half] =
                isfinite(number) ? (int64_t)ldexp(number, OPERAND_FRACTION_BITS) : INT64_MAX;
        }
    }
    return table;
}

/* A row of weights: in place, or expanded into `buffer`. Unsanitized for speed, like `dot`. */
__attribute__((no_sanitize("address", "undefined"))) static const uint16_t *
weight_row(const MilValue *weight, size_t row, uint16_t *buffer)
{
    size_t cin = weight->type.dims[1];
    if (!weight->codes)
        return (const uint16_t *)(const void *)weight->blob + row * cin;

    uint16_t palette[MIL_PALETTE_MAX];
    weight->producer->operation->palette(weight->producer, row, palette);
    const uint8_t *codes = weight->codes->blob;
    bool is_packed = mil_byte_count(&weight->codes->type) < mil_element_count(&weight->type) ||
                     weight->codes->type.element == MIL_UINT4;
    for (size_t i = 0, at = row * cin; i < cin; i++, at++)
        buffer[i] =
            palette[is_packed ? codes[at / 2] >> (at % 2 * NIBBLE_BITS) & NIBBLE_MASK : codes[at]];
    return buffer;
}

__attribute__((no_sanitize("address", "undefined"))) static double
dot(const int64_t *fixed, const uint16_t *weights, const uint16_t *x, size_t x_step, size_t count)
{
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t product;
        if (__builtin_mul_overflow(fixed[weights[i]], fixed[x[i * x_step]], &product))
            return HUGE_VAL;
        sum += product / PRODUCT_PER_SUM_STEP;
    }
    double number = ldexp((double)sum, -SUM_FRACTION_BITS);
    return fabs(number) < SUM_OVERFLOW ? number : copysign(HUGE_VAL, number);
}

static void run_conv(const MilStatement *statement)
{
    const MilValue *x = mil_argument(statement, "x");
    const MilValue *weight = mil_argument(statement, "weight");
    const MilValue *bias = mil_argument(statement, "bias");
    size_t cout = weight->type.dims[0];
    size_t cin = weight->type.dims[1];
    size_t plane = x->type.dims[2] * x->type.dims[3];
    const int64_t *fixed = fixed_point_table();
    uint16_t *buffer = support_allocate(cin, sizeof *buffer);

    for (size_t row = 0; row < cout; row++) {
        const uint16_t *weights = weight_row(weight, row, buffer);
        double offset = bias ? mil_number(bias, row) : 0;
        for (size_t batch = 0; batch < x->type.dims[0]; batch++) {
            const uint16_t *in = x->halves + batch * cin * plane;
            uint16_t *out = statement->result->halves + (batch * cout + row) * plane;
            for (size_t at = 0; at < plane; at++)
                out[at] = mil_to_half(dot(fixed, weights, in + at, plane, cin) + offset);
        }
    }
    free(buffer);
}

const MilOperation MIL_CONV_OPERATIONS[] = {
    {"conv", .inputs = "x weight bias? strides pad_type pad dilations groups", .attributes = "",
     .check = check_conv, .run = run_conv},
    {NULL},
};
