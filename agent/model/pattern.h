/* The numbers in our models: seeded weights and inputs, and the output that they must give.
 *
 * Inputs and FP16 weights are +1 or -1. Every sum is then a small whole number, exact however the
 * Neural Engine rounds, and there are no zeros for the compiler to compress. A compressed weight is
 * one of 16 values, +-1/8 to +-8/8, so that it needs all of its four bits. */
#ifndef ANEFLEET_AGENT_MODEL_PATTERN_H
#define ANEFLEET_AGENT_MODEL_PATTERN_H

#include "agent/model/conv.h"
#include "agent/model/half.h"

enum {
    PATTERN_PALETTE_SIZE = 16,
    PATTERN_INT8_SCALE = 0x3000, /* 1/8, as a Half */

    /* Room for any row, which pattern_row fills in whole steps of 64 weights. */
    PATTERN_ROW_CAPACITY = CONV_MAX_CHANNELS * sizeof(Half),
};

extern const Half pattern_palette[PATTERN_PALETTE_SIZE];

/* Writes one row of a part's weights, as the blob stores them. `row` counts within the part. */
void pattern_row(const Conv *conv, uint32_t seed, ConvPart part, uint32_t row,
                 uint8_t bytes[PATTERN_ROW_CAPACITY]);

/* Fills conv->shape.cin inputs. */
void pattern_input(const Conv *conv, uint32_t seed, Half *input);

/* Fills conv->shape.cout outputs, exactly. */
void pattern_expected(const Conv *conv, uint32_t seed, double *expected);

/* An input's first column is pattern_input, and each other one is that or its negation. So is the
 * same column of the output. The signs have no period, so a wrong stride cannot line them up. */
bool pattern_column_is_negated(uint32_t column);

#endif
