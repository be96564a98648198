/* Seeded pseudo-random numbers (SplitMix64), the same on every platform. Not for keys or ids:
 * those come from libsodium. */
#ifndef ANEFLEET_COMMON_BASE_RNG_H
#define ANEFLEET_COMMON_BASE_RNG_H

#include <stdint.h>

typedef struct {
    uint64_t state; /* any seed will do */
} Rng;

static inline uint64_t rng_next(Rng *rng)
{
    uint64_t z = rng->state += UINT64_C(0x9E3779B97F4A7C15);
    z = (z ^ z >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    z = (z ^ z >> 27) * UINT64_C(0x94D049BB133111EB);
    return z ^ z >> 31;
}

/* From 0 to bound - 1. */
static inline uint32_t rng_below(Rng *rng, uint32_t bound)
{
    return (uint32_t)((rng_next(rng) >> 32) * bound >> 32);
}

/* From 0 up to, but not including, 1. */
static inline double rng_unit(Rng *rng)
{
    return (double)(rng_next(rng) >> 11) * 0x1p-53;
}

#endif
