#include "tests/virtual-mac/core/noise.h"

#include <math.h>

#include "tests/virtual-mac/base/shared.h"
#include "tests/virtual-mac/core/session.h"

enum { NORMAL_TERMS = 4, TERM_BITS = 16, UNIFORM_BITS = 32 };

/* The output function of SplitMix64. */
static uint64_t mix(uint64_t value)
{
    value += UINT64_C(0x9e3779b97f4a7c15);
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return value ^ value >> 31;
}

static uint64_t draw(NoiseStream stream, uint64_t index)
{
    return mix(mix(mix(session_shared()->seed) + stream) + index);
}

double noise_uniform(NoiseStream stream, uint64_t index)
{
    return ldexp((uint32_t)draw(stream, index), -UNIFORM_BITS);
}

double noise_normal(NoiseStream stream, uint64_t index)
{
    uint64_t bits = draw(stream, index);
    double sum = 0;
    for (int i = 0; i < NORMAL_TERMS; i++, bits >>= TERM_BITS)
        sum += (double)(uint16_t)bits / UINT16_MAX - 0.5;
    /* Each uniform term has a variance of 1/12. */
    return sum * sqrt(12.0 / NORMAL_TERMS);
}
