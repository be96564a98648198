/* A model that we make: one 1x1 convolution of Cin inputs to Cout outputs, in one of several forms.
 *
 * A weight or an input depends only on the seed and on its position, never on the shape. So a split
 * convolution computes the same function as the whole one, and so does a larger one whose extra
 * inputs are zero. */
#ifndef ANEFLEET_AGENT_MODEL_CONV_H
#define ANEFLEET_AGENT_MODEL_CONV_H

#include "common/base/error.h"
#include "common/hardware/lattice.h"

enum {
    CONV_MAX_CHANNELS = 65536,   /* the Neural Engine's own limit */
    CONV_MAX_ELEMENTS = 1 << 24, /* of an input or an output: 32 MiB, and a scan has up to 64 */
    CONV_MAX_PARTS = 16,
    CONV_PART_STEP = 64, /* a part starts at a multiple of this many channels */
};

typedef struct {
    Shape shape;

    uint32_t live_cin;  /* inputs from here on are padding, and zero */
    bool slice_by_size; /* cut the input with slice_by_size, not slice_by_index */
    bool identity;      /* end in an identity, as the profiler's model and every package do */
} Conv;

/* A rectangle of the weight matrix. */
typedef struct {
    uint32_t first_row, rows;
    uint32_t first_column, columns;
} ConvPart;

/* With no padding. */
Conv conv_whole(Shape shape);

/* Fails with `bad_shape` unless we can build it. All other functions need a Conv that passes. */
MUST_CHECK bool conv_validate(const Conv *conv, Error *err);

bool conv_is_split(const Conv *conv);
bool conv_is_compressed(const Conv *conv);

/* The parts are as nearly equal as CONV_PART_STEP allows. */
ConvPart conv_part(const Conv *conv, uint32_t index);

#endif
