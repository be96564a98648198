/* The samples of one run of the stock pair, under one kind of noise. docs/error-rates.md describes
 * each kind. */
#ifndef ANEFLEET_TESTS_SIMULATION_NOISE_H
#define ANEFLEET_TESTS_SIMULATION_NOISE_H

#include "tests/simulation/world.h"
#include "tests/virtual-mac/recording/recording.h"

#define NOTCH_RATIO 3.0
#define FLAT_RATIO (2048.0 / 2016) /* a chip whose time is all in the bytes */

typedef struct {
    const char *name;
    double call_noise;            /* the standard deviation of a call's logarithm */
    const RecordedStream *stream; /* if set, it replaces all the invented noise within a load */
    double slow_chance;           /* that a whole run is in a slow state */
    bool only_mildly_slow;        /* leaves out the slowest state */
} Noise;

/* A way to time a pair whose true ratio is `ratio`. */
typedef Samples Protocol(Rng *rng, const Noise *noise, double ratio);

/* The agent's protocol. */
Protocol noise_mirrored_rounds;

/* The profiler's: twelve calls of one shape, then twelve of the other. Each call stands as a round,
 * so that the same code gives them an interval. It takes only invented noise. */
Protocol noise_one_after_the_other;

/* The agent's protocol, with the noise between runs on top. */
Protocol noise_rerun;

/* The noise between runs alone, on one sample an arm. It is quick, and light noise within a run
 * hardly matters beside it. */
Protocol noise_brief_rerun;

#endif
