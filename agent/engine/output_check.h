/* The output check: poison the output, evaluate, and compare every channel with what it must be.
 *
 * Only real elements are read, since the padding of a row keeps its poison. */
#ifndef ANEFLEET_AGENT_ENGINE_OUTPUT_CHECK_H
#define ANEFLEET_AGENT_ENGINE_OUTPUT_CHECK_H

#include "agent/engine/tensor_layout.h"
#include "common/hardware/shape.h"

/* The worst that any comparison found. Start from zero. */
typedef struct {
    uint32_t poisoned_channels;
    double rms_error; /* over the channels written, as a share of their expected RMS; INFINITY if
                         one of them is not finite */
} OutputCheck;

void output_check_poison(uint8_t *bytes, size_t size);

void output_check_compare(OutputCheck *check, const uint8_t *bytes, const Tensor *tensor,
                          const double *expected, Shape shape);

bool output_check_passed(const OutputCheck *check);

#endif
