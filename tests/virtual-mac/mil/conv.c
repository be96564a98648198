/* The 1x1 convolution. Each column of the output comes from the same column of the input. */
#include <math.h>
#include <stdlib.h>

#include "tests/virtual-mac/mil/internal.h"
#include "tests/virtual-mac/mil/sums.h"

enum {
    CIN_MAX = 32512,
    NIBBLE_BITS = 4,
    NIBBLE_MASK = 0xf,
    BAND_ROWS = 8,          /* of weights, which stay in the host's cache while the columns pass */
    NARROW_FROM_COLUMNS = 4 /* below this, narrowing the weights costs more than it saves */
};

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

/* Unsanitized for speed, like the sums. */
__attribute__((no_sanitize("address", "undefined"))) static void
expand_row(const MilValue *weight, size_t row, uint16_t *halves)
{
    size_t cin = weight->type.dims[1];
    uint16_t palette[MIL_PALETTE_MAX];
    weight->producer->operation->palette(weight->producer, row, palette);
    const uint8_t *codes = weight->codes->blob;
    bool is_packed = mil_byte_count(&weight->codes->type) < mil_element_count(&weight->type) ||
                     weight->codes->type.element == MIL_UINT4;
    for (size_t i = 0, at = row * cin; i < cin; i++, at++)
        halves[i] =
            palette[is_packed ? codes[at / 2] >> (at % 2 * NIBBLE_BITS) & NIBBLE_MASK : codes[at]];
}

/* Up to BAND_ROWS rows of weights from `first` on: in place, or expanded into `buffer`. */
static Vectors weight_band(const MilValue *weight, size_t first, uint16_t *buffer)
{
    size_t left = weight->type.dims[0] - first;
    Vectors band = {buffer, left < BAND_ROWS ? left : BAND_ROWS, .length = weight->type.dims[1]};
    if (!weight->codes)
        band.halves = (const uint16_t *)(const void *)weight->blob + first * band.length;
    for (size_t row = 0; weight->codes && row < band.count; row++)
        expand_row(weight, first + row, buffer + row * band.length);
    return band;
}

/* A tensor lies channel by channel, and a sum wants all the channels of one column. */
static uint16_t *transposed(const uint16_t *halves, size_t channels, size_t columns)
{
    uint16_t *result = support_allocate(channels * columns, sizeof *result);
    for (size_t channel = 0; channel < channels; channel++) {
        for (size_t column = 0; column < columns; column++)
            result[column * channels + channel] = halves[channel * columns + column];
    }
    return result;
}

static void convolve(const MilStatement *statement, const Vectors *columns, uint16_t *out)
{
    const MilValue *weight = mil_argument(statement, "weight");
    const MilValue *bias = mil_argument(statement, "bias");
    uint16_t *buffer = support_allocate(BAND_ROWS * columns->length, sizeof *buffer);
    double *sums = support_allocate(BAND_ROWS * columns->count, sizeof *sums);

    for (size_t first = 0; first < weight->type.dims[0]; first += BAND_ROWS) {
        Vectors band = weight_band(weight, first, buffer);
        if (columns->integers)
            sums_narrow(&band);
        sums_compute(&band, columns, sums);
        free(band.integers);
        for (size_t row = 0; row < band.count; row++) {
            double offset = bias ? mil_number(bias, first + row) : 0;
            for (size_t column = 0; column < columns->count; column++)
                *out++ = mil_to_half(sums[row * columns->count + column] + offset);
        }
    }
    free(sums);
    free(buffer);
}

static void run_conv(const MilStatement *statement)
{
    const MilValue *x = mil_argument(statement, "x");
    size_t cout = statement->result->type.dims[1];
    size_t cin = x->type.dims[1];
    size_t plane = x->type.dims[2] * x->type.dims[3];

    for (size_t batch = 0; batch < x->type.dims[0]; batch++) {
        uint16_t *halves = transposed(x->halves + batch * cin * plane, cin, plane);
        Vectors columns = {halves, plane, .length = cin};
        if (plane >= NARROW_FROM_COLUMNS)
            sums_narrow(&columns);
        convolve(statement, &columns, statement->result->halves + batch * cout * plane);
        free(columns.integers);
        free(halves);
    }
}

const MilOperation MIL_CONV_OPERATIONS[] = {
    {"conv", .inputs = "x weight bias? strides pad_type pad dilations groups", .attributes = "",
     .check = check_conv, .run = run_conv},
    {NULL},
};
