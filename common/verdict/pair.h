/* Pairs: each probe of a run against its control. docs/verdicts.md explains each threshold. Results
 * point into the Run, which must outlive them. */
#ifndef ANEFLEET_COMMON_VERDICT_PAIR_H
#define ANEFLEET_COMMON_VERDICT_PAIR_H

#include "common/base/stats.h"
#include "common/base/vec.h"
#include "common/bundle/run.h"
#include "common/verdict/verdict.h"

#define VERDICT_LOWEST_RATIO 0.7
#define VERDICT_NOISE_LIMIT 0.25
#define VERDICT_HOST_DOMINATED_NS 5e6 /* for each 16 MiB of weights, and each 256 columns */
#define VERDICT_BANDWIDTH_FACTOR 2.0  /* times the advertised memory bandwidth */
#define VERDICT_CONTROL_BYTES 0.05    /* how far a control's size may be from its probe's */

typedef enum {
    CONFIDENCE_CLEAR,
    CONFIDENCE_BORDERLINE,
    CONFIDENCE_SINGLE,
    CONFIDENCE_NOISY,
} Confidence;

/* Why a pair does not vote. The first that applies is given. */
typedef enum {
    OBJECTION_NONE,
    OBJECTION_WRONG_OUTPUT,
    OBJECTION_NOT_ON_ANE,
    OBJECTION_SLEPT,
    OBJECTION_HOST_DOMINATED,
    OBJECTION_TOO_FAST,
    OBJECTION_RATIO_TOO_LOW,
    OBJECTION_NOISY,
    /* From here on, nothing is wrong with the timings themselves. */
    OBJECTION_OFF_LATTICE, /* flat, on a 32-core chip that it is no probe for; still compared */
    /* These are to the run as a whole: see assessment.h. */
    OBJECTION_VIRTUAL_MACHINE,
    OBJECTION_NO_ANE,
    OBJECTION_UNKNOWN_CHIP,
    OBJECTION_CHIP_MISMATCH,
    OBJECTION_PREDATES_BUILD,
    OBJECTION_TOO_MANY_FINDINGS,
    OBJECTION_NO_MEASUREMENT,
} Objection;

typedef struct {
    const Scan *scan;
    const Arm *control, *probe;
    uint32_t cores; /* at which the probe is on the notch */
    Estimate ratio; /* probe time over control time */
    NotchClass notch_class;
    Confidence confidence;
    Objection objection;
    bool votes; /* it is the run's worst sound pair on one of the lattice's probes */
} Pair;

typedef VEC(Pair) Pairs;

/* Appends the run's pairs, found by shape alone, in the order of their probes. */
MUST_CHECK bool pair_find_all(const Run *run, Pairs *pairs, Error *err);

/* The median over rounds of a's time over b's. */
Estimate pair_ratio(const Arm *a, const Arm *b);

/* Whether the timings can be believed, whatever they are evidence of. */
bool pair_is_sound(const Pair *pair);

/* Whether the arm's weights moved faster than the chip's memory could have given them. */
bool pair_is_too_fast(const Arm *arm, const Chip *chip);

/* Why the times of two arms of a scan cannot be believed, whatever their ratio. */
Objection pair_objection_to_timings(const Scan *scan, const Arm *a, const Arm *b, const Chip *chip);

/* The public names. OBJECTION_NONE gives NULL. */

const char *pair_confidence_name(Confidence confidence);
const char *pair_objection_code(Objection objection);

/* For people: a clause that says why, in lower case. */

const char *pair_objection_text(Objection objection);

#endif
