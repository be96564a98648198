/* The output check: poison the output, evaluate, and compare every channel with what it must be. */
#ifndef ANEFLEET_AGENT_ENGINE_OUTPUT_CHECK_H
#define ANEFLEET_AGENT_ENGINE_OUTPUT_CHECK_H

#include "agent/model/tensor.h"
#include "common/hardware/shape.h"

/* The worst that any comparison found. Start from zero. */
typedef struct {
    uint32_t comparisons;
    uint32_t poisoned_channels;
    double rms_error; /* over the channels written, as a share of their expected RMS; INFINITY if
                         one of them is not finite */
} OutputCheck;

/* Both take an FP16 output of the shape. */
void output_check_poison(const TensorView *output);
void output_check_compare(OutputCheck *check, const TensorView *output, const double *expected,
                          Shape shape);

bool output_check_passed(const OutputCheck *check);

#endif
