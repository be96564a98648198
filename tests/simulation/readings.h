/* What single runs read of a pair whose true ratio is known. */
#ifndef ANEFLEET_TESTS_SIMULATION_READINGS_H
#define ANEFLEET_TESTS_SIMULATION_READINGS_H

#include "tests/simulation/noise.h"

typedef struct {
    /* Shares of all the runs. A run that is set aside is not called affected. */
    double covered, noisy, affected;
    /* The ratios of the runs that are not set aside; NAN if there is none. */
    double p1, median, p99, largest;
} Readings;

Readings readings_take(Rng *rng, Protocol *protocol, const Noise *noise, double ratio, size_t runs);

#endif
