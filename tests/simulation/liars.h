/* What invented runs can do to the figures of three honest machines. */
#ifndef ANEFLEET_TESTS_SIMULATION_LIARS_H
#define ANEFLEET_TESTS_SIMULATION_LIARS_H

#include "tests/simulation/noise.h"

/* The share by which the row, or if the honest are `reviewed` the headline, moves when `keys` liars
 * send `runs` flat runs each. */
double liars_move(World *world, const Noise *noise, bool reviewed, uint32_t keys, uint32_t runs);

#endif
