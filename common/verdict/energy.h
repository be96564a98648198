/* From power samples to joules per evaluation: the one implementation, for both programs.
 * docs/energy.md gives the method.
 *
 * A record is a bundle's "energy" (schemas/result.schema.json). Its arms run in blocks, in mirrored
 * cycles (A B C C B A), with the Mac idle before and after each block. Any flaw rejects the whole
 * record: no sample is dropped or clipped.
 *
 * Results point into the record, which must outlive them. Their strings are the submitter's. */
#ifndef ANEFLEET_COMMON_VERDICT_ENERGY_H
#define ANEFLEET_COMMON_VERDICT_ENERGY_H

#include "common/base/stats.h"
#include "common/verdict/energy_check.h"

enum { ENERGY_CYCLES_FOR_AN_INTERVAL = 3 };

typedef struct {
    const char *role; /* as in the record */
    Shape shape;
    uint64_t evaluations;
    double mean_ns;

    /* For one evaluation. Intervals come from resampling whole cycles. */
    Estimate joules;        /* above idle; it keeps its sign */
    Estimate system_joules; /* of the whole Mac */

    /* The baseline's `joules` over this arm's. It already contains the gain in speed. NAN unless
     * both are above zero, and so is its interval unless they are in every resample. */
    Estimate gain;

    /* The two factors of the gain: the baseline's time over this arm's, and its power above idle
     * over this arm's. The second is NAN where the gain is. */
    double speedup, power_ratio;
} EnergyArm;

typedef struct {
    EnergyArm arms[ENERGY_MAX_ARMS];
    size_t arm_count;
    size_t baseline; /* the first arm with the role "probe", else the first arm */
    size_t control;  /* likewise, with the role "control" */
    size_t cycle_count;
    double idle_w; /* the mean over the blocks */
} Energy;

/* Judges a record. Fails with the reason for rejecting it:
 *
 *     energy_failed       the agent could not finish
 *     energy_malformed    a field is missing, of the wrong type, out of order or past a limit
 *     energy_unbalanced   the blocks are not whole mirrored cycles
 *     energy_too_short    a block or an idle period is too short for this sensor
 *     power_missing, power_implausible, power_gap    see power.h
 *     wrong_output, slept, not_on_ane                as for a pair */
MUST_CHECK bool energy_judge(const EnergyRecord *record, Energy *energy, Error *err);

#endif
