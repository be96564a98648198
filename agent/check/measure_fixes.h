/* `check --measure`: each shape that needs a fix, timed against its fixes on this Mac. Nothing is
 * saved or sent, since a model's shapes may be private. */
#ifndef ANEFLEET_AGENT_CHECK_MEASURE_FIXES_H
#define ANEFLEET_AGENT_CHECK_MEASURE_FIXES_H

#include "agent/check/result.h"
#include "agent/measure/private_run.h"
#include "agent/preset/preset.h"

typedef struct {
    Conv conv;
    double median_ns; /* NAN if it was not timed */
    Estimate speedup; /* the original's time over this one's */
    Error error;      /* why there is no time, or why it does not count; else no code */
} MeasuredArm;

typedef struct {
    const Layer *layer; /* the first of that shape */
    Weight weight;
    MeasuredArm arms[2 + AXIS_COUNT]; /* the original, then the fixes */
    size_t arm_count;
    PresetScan buildable; /* the arms that can be built; without the original, none */
} MeasuredShape;

typedef struct {
    LocalMac mac;
    VEC(MeasuredShape) scans;
} MeasuredFixes;

/* Fails as private_run_open does, or with `interrupted`. A shape or fix that fails costs no other.
 * Call measure_fixes_free either way. */
MUST_CHECK bool measure_fixes_run(MeasuredFixes *timed, const CheckResult *result, Error *err);
void measure_fixes_free(MeasuredFixes *timed);

/* Fails with `run_failed` if an original that the engine can take could not be timed. */
MUST_CHECK bool measure_fixes_check(const MeasuredFixes *timed, Error *err);

#endif
