/* `check --measure`: each shape that needs a fix, timed against its fixes on this Mac. Nothing is
 * saved or sent, since a model's shapes may be private. */
#ifndef ANEFLEET_AGENT_CHECK_MEASURE_FIXES_H
#define ANEFLEET_AGENT_CHECK_MEASURE_FIXES_H

#include "agent/check/result.h"
#include "agent/measure/private_run.h"

typedef struct {
    Conv conv;
    double median_ns; /* NAN if it was not timed */
    Estimate speedup; /* the original's time over this one's */
    Error error;      /* why there is no time, or why it does not count; else no code */
} ProofArm;

typedef struct {
    const Layer *layer;            /* the first of that shape */
    ProofArm arms[2 + AXIS_COUNT]; /* the original, then the fixes */
    size_t arm_count;
} ProofScan;

typedef struct {
    LocalMac mac;
    VEC(ProofScan) scans;
} Proof;

/* Fails as local_open does, or with `interrupted`. A shape or fix that fails costs no other. Call
 * proof_free either way. */
MUST_CHECK bool proof_run(Proof *proof, const Review *review, Error *err);
void proof_free(Proof *proof);

/* Fails with `run_failed` if an original that the engine can take could not be timed. */
MUST_CHECK bool proof_check(const Proof *proof, Error *err);

#endif
