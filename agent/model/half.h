/* IEEE 754 binary16, which the Neural Engine calls FP16. */
#ifndef ANEFLEET_AGENT_MODEL_HALF_H
#define ANEFLEET_AGENT_MODEL_HALF_H

#include <math.h>
#include <stdint.h>

typedef uint16_t Half;

enum {
    HALF_SIGN = 0x8000,
    HALF_ONE = 0x3C00,
    HALF_MINUS_ONE = HALF_SIGN | HALF_ONE,
    HALF_POISON = 0x7EAD, /* a NaN that no arithmetic produces */
};

static inline double half_to_double(Half half)
{
    const int exponent = half >> 10 & 0x1F, fraction = half & 0x3FF;
    const double sign = half & HALF_SIGN ? -1 : 1;

    if (exponent == 0x1F)
        return fraction ? (double)NAN : sign * (double)INFINITY;
    if (exponent == 0)
        return sign * fraction * 0x1p-24;
    return sign * (0x400 + fraction) * (1 << exponent) * 0x1p-25;
}

#endif
