/* What a run says beyond "is it there": how wide the notch is, and which workarounds escape it.
 * Results point into the Run, which must outlive them. */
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
    double depth; /* the probe's slowdown */

    /* Lines from the probe to where speed is back: twice the distance at which half of the depth is
     * left, as the ramp is reported to be straight. NAN on a flat chip or a side with no points. */
    double below_lines, above_lines;
    double width_lines; /* the mean of the sides that are known */
} Sweep;

/* Fills `sweep` for pairs->items[index]. False if that pair does not vote, an earlier one has the
 * same probe, or there are fewer than SWEEP_MIN_POINTS around it. */
bool remedy_sweep(const Pairs *pairs, size_t index, Sweep *sweep);

/* An arm with the role "fix", against the probe of its scan. */
typedef struct {
    const Pair *pair;
    const Arm *arm;
    Estimate speedup; /* the probe's time over the fix's */
    Objection objection;
} Fix;

typedef VEC(Fix) Fixes;

/* Appends the fixes of every scan that has a pair. */
MUST_CHECK bool remedy_fixes(const Pairs *pairs, Fixes *fixes, Error *err);

/* "pad", "split_cout" or "split_cin"; for a compressed fix, its kind's name. */
const char *remedy_name(Kind kind);

/* Whether a speed-up is a gain: it is at least as large as the mildest slowdown that counts. */
bool remedy_works(double speedup);

#endif
