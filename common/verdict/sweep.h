/* How deep and how wide the notch is. Results point into the Run, which must outlive them. */
#ifndef ANEFLEET_COMMON_VERDICT_SWEEP_H
#define ANEFLEET_COMMON_VERDICT_SWEEP_H

#include "common/verdict/pair.h"

enum { SWEEP_MAX_POINTS = 128, SWEEP_MIN_POINTS = 5 };

typedef struct {
    const Arm *arm;
    double offset_lines; /* per core, from the probe */
    double slowdown;     /* time per byte, over that of its scan's control */
} SweepPoint;

/* The shapes around one probe, from every scan that has that probe, in order of Cin. */
typedef struct {
    const Pair *pair;
    SweepPoint points[SWEEP_MAX_POINTS];
    size_t point_count;
    double depth; /* the probe's slowdown; for compressed weights, that of the slowest point */

    /* Lines from the probe to where speed is back: twice the distance at which half of the depth is
     * left, as the ramp is reported to be straight. NAN on a flat chip or a side with no points. */
    double below_lines, above_lines;
    double width_lines; /* the mean of the sides that are known */
} Sweep;

/* Fills `sweep` for pairs->items[index]. False if that pair does not vote, an earlier one has the
 * same probe, or there are fewer than SWEEP_MIN_POINTS around it. */
bool sweep_find(const Pairs *pairs, size_t index, Sweep *sweep);

#endif
