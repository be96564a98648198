/* What one liar can do to the figures of three honest machines. */
#ifndef ANEFLEET_TESTS_SIMULATION_LIARS_H
#define ANEFLEET_TESTS_SIMULATION_LIARS_H

#include "tests/simulation/noise.h"

/* The share by which their row moves when one more key sends `runs` flat runs. */
double liars_move(World *world, const Noise *noise, uint32_t runs);

#endif
