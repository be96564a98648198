/* What `compare` confirms of a macOS update with 20 cells, each run once on either side by the same
 * machines. */
#ifndef ANEFLEET_TESTS_SIMULATION_UPDATES_H
#define ANEFLEET_TESTS_SIMULATION_UPDATES_H

#include "tests/simulation/noise.h"

typedef struct {
    Protocol *protocol;
    const Noise *noise;
    uint32_t machines;
    size_t trials;
} Updates;

/* Shares of the updates. One update may count under several kinds. */
typedef struct {
    double any;
    double by_kind[CHANGE_UNCHANGED];
} FalseAlarms;

/* How often a change is confirmed in any cell when nothing changed. */
FalseAlarms updates_false_alarms(World *world, const Updates *updates);

/* How often `improved` is confirmed in the one cell whose probe now takes `factor` of its time. The
 * other cells should not matter to it, so their runs are brief. */
double updates_power(World *world, const Updates *updates, double factor);

#endif
