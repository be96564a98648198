/* Which workarounds escape the notch. Results point into the Run, which must outlive them. */
#ifndef ANEFLEET_COMMON_VERDICT_FIX_H
#define ANEFLEET_COMMON_VERDICT_FIX_H

#include "common/verdict/pair.h"

/* An arm with the role "fix", against the probe of its scan. */
typedef struct {
    const Pair *pair;
    const Arm *arm;
    Estimate speedup; /* the probe's time over the fix's */
    Objection objection;
} Fix;

typedef VEC(Fix) Fixes;

/* Appends the fixes of every scan that has a pair. */
MUST_CHECK bool fix_find_all(const Run *run, const Pairs *pairs, Fixes *fixes, Error *err);

/* Whether a speed-up is a gain: it is at least as large as the mildest slowdown that counts. */
bool fix_works(double speedup);

/* The same for people. */
const char *fix_outcome(double speedup);

#endif
