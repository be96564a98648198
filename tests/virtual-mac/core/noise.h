/* Random numbers that depend only on the run's seed, a stream and an index, so that a seeded run
 * repeats whichever process draws them. */
#ifndef VIRTUAL_MAC_NOISE_H
#define VIRTUAL_MAC_NOISE_H

#include <stdint.h>

typedef enum {
    NOISE_RUN,
    NOISE_LOAD,
    NOISE_SAMPLE,
    NOISE_OUTLIER,
    NOISE_DRIFT,
    NOISE_POWER,
    NOISE_REPLAY,
} NoiseStream;

/* In [0, 1). */
double noise_uniform(NoiseStream stream, uint64_t index);

/* Bell-shaped, with mean 0 and standard deviation 1, and never beyond 3.5. */
double noise_normal(NoiseStream stream, uint64_t index);

#endif
