/* Runs a layer. Each column of the output comes from the same column of the input. */
#include <stdlib.h>

#include "tests/virtual-mac/mil/internal.h"
#include "tests/virtual-mac/mil/sums.h"

enum {
    BAND_ROWS = 8,          /* of weights, which stay in the host's cache while the columns pass */
    NARROW_FROM_COLUMNS = 4 /* below this, narrowing the weights costs more than it saves */
};

/* Where a column has its first channel. */
static size_t column_start(size_t column, size_t channels, size_t stride)
{
    return column / stride * stride * channels + column % stride;
}

/* A sum wants all the channels of one column side by side. */
static uint16_t *gather_columns(const MilLayer *layer)
{
    uint16_t *result = support_allocate(layer->columns * layer->cin, sizeof *result);
    for (size_t column = 0; column < layer->columns; column++) {
        const uint16_t *from =
            layer->input->halves + column_start(column, layer->cin, layer->input_stride);
        for (size_t channel = 0; channel < layer->cin; channel++)
            result[column * layer->cin + channel] = from[channel * layer->input_stride];
    }
    return result;
}

/* Up to BAND_ROWS rows of weights from `first` on: in place, or unpacked into `buffer`. */
static Vectors weight_band(const MilLayer *layer, size_t first, uint16_t *buffer)
{
    size_t left = layer->cout - first;
    Vectors band = {buffer, left < BAND_ROWS ? left : BAND_ROWS, .length = layer->cin};
    bool is_in_place = !layer->weight->codes && layer->cin_axis == 1;
    if (is_in_place)
        band.halves = (const uint16_t *)(const void *)layer->weight->blob + first * band.length;
    for (size_t row = 0; !is_in_place && row < band.count; row++)
        mil_unpack_line(layer->weight, layer->cin_axis, first + row, buffer + row * band.length);
    return band;
}

static void multiply(const MilLayer *layer, const Vectors *columns, uint16_t *out)
{
    uint16_t *buffer = support_allocate(BAND_ROWS * layer->cin, sizeof *buffer);
    double *sums = support_allocate(BAND_ROWS * layer->columns, sizeof *sums);
    uint16_t *bias = support_allocate(layer->cout, sizeof *bias);
    if (layer->bias)
        mil_unpack_line(layer->bias, 0, 0, bias);

    for (size_t first = 0; first < layer->cout; first += BAND_ROWS) {
        Vectors band = weight_band(layer, first, buffer);
        if (columns->integers)
            sums_narrow(&band);
        sums_compute(&band, columns, sums);
        free(band.integers);
        for (size_t row = 0; row < band.count; row++) {
            double offset = mil_from_half(bias[first + row]);
            uint16_t *channel = out + (first + row) * layer->output_stride;
            for (size_t column = 0; column < layer->columns; column++)
                channel[column_start(column, layer->cout, layer->output_stride)] =
                    mil_to_half(sums[row * layer->columns + column] + offset);
        }
    }
    free(bias);
    free(sums);
    free(buffer);
}

void mil_run_layer(const MilStatement *statement)
{
    const MilLayer *layer = &statement->layer;
    uint16_t *halves = gather_columns(layer);
    Vectors columns = {halves, layer->columns, .length = layer->cin};
    if (layer->columns >= NARROW_FROM_COLUMNS)
        sums_narrow(&columns);
    multiply(layer, &columns, statement->result->halves);
    free(columns.integers);
    free(halves);
}
