#include "agent/engine/output_check.h"

#include <string.h>

#include "agent/model/half.h"
#include "agent/model/pattern.h"
#include "common/bundle/scan.h"

void output_check_poison(const TensorView *output)
{
    const Half poison = HALF_POISON;

    for (size_t i = 0, count = tensor_count(output); i < count; i++)
        memcpy(output->bytes + tensor_offset(output, i), &poison, sizeof poison);
}

void output_check_compare(OutputCheck *check, const TensorView *output, const double *expected,
                          Shape shape)
{
    double error_squares = 0, expected_squares = 0;
    uint32_t poisoned = 0;

    for (uint32_t channel = 0; channel < shape.cout; channel++) {
        bool unwritten = false;

        for (uint32_t column = 0; column < shape.width; column++) {
            const double wanted =
                pattern_column_is_negated(column) ? -expected[channel] : expected[channel];
            Half half;

            memcpy(&half,
                   output->bytes + tensor_offset(output, (size_t)channel * shape.width + column),
                   sizeof half);
            unwritten |= half == HALF_POISON;
            if (half == HALF_POISON)
                continue;
            const double error = half_to_double(half) - wanted;
            error_squares += error * error;
            expected_squares += wanted * wanted;
        }
        poisoned += unwritten;
    }

    /* A tiny layer's sums may all be zero, and are then judged against one. */
    const double rms_error = sqrt(error_squares / MAX_OF(expected_squares, 1));
    check->comparisons++;
    check->poisoned_channels = MAX_OF(check->poisoned_channels, poisoned);
    check->rms_error = isnan(rms_error) ? (double)INFINITY : MAX_OF(check->rms_error, rms_error);
}

bool output_check_passed(const OutputCheck *check)
{
    return check->poisoned_channels == 0 && check->rms_error <= RUN_MAX_RMS_ERROR;
}
