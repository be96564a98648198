/* From samples to verdicts: the one implementation, for both programs. docs/verdicts.md explains
 * each threshold. Results point into the Run, which must outlive them. */
#ifndef ANEFLEET_COMMON_VERDICT_PAIR_H
#define ANEFLEET_COMMON_VERDICT_PAIR_H

#include "common/base/stats.h"
#include "common/base/vec.h"
#include "common/bundle/run.h"

#define VERDICT_NOTCH_RATIO 2.0
#define VERDICT_MILDER_RATIO 1.3
#define VERDICT_LOWEST_RATIO 0.7
#define VERDICT_NOISE_LIMIT 0.25
#define VERDICT_HOST_DOMINATED_NS 5e6 /* for each 16 MiB of weights */
#define VERDICT_BANDWIDTH_FACTOR 2.0  /* times the advertised memory bandwidth */
#define VERDICT_CONTROL_BYTES 0.05    /* how far a control's size may be from its probe's */

/* With this many machines, one liar cannot move a median outside the honest range. */
enum { VERDICT_QUORUM = 3 };

typedef enum {
    CLASS_UNKNOWN,
    CLASS_NO_NOTCH,
    CLASS_MILDER,
    CLASS_NOTCH,
    CLASS_HOST_DOMINATED,
} NotchClass;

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
    OBJECTION_SLEPT,
    OBJECTION_HOST_DOMINATED,
    OBJECTION_TOO_FAST,
    OBJECTION_RATIO_TOO_LOW,
    OBJECTION_NOISY,
    OBJECTION_OFF_LATTICE, /* flat, on a 32-core chip that it is no probe for; still compared */
} Objection;

typedef struct {
    const Scan *scan;
    const Arm *control, *probe;
    uint32_t cores; /* at which the probe is on the notch */
    Estimate ratio; /* probe time over control time */
    NotchClass notch_class;
    Confidence confidence;
    Objection objection;
} Pair;

typedef VEC(Pair) Pairs;

/* Appends the run's pairs, found by shape alone, in the order of their probes. */
MUST_CHECK bool verdict_pairs(const Run *run, Pairs *pairs, Error *err);

/* The median over rounds of a's time over b's. */
Estimate verdict_ratio(const Arm *a, const Arm *b);

/* CLASS_UNKNOWN for NAN. */
NotchClass verdict_class(double ratio);
bool verdict_is_affected(double ratio);

/* Whether that ratio on that probe is no evidence about a chip with `cores`. */
bool verdict_is_off_lattice(Shape probe, uint32_t cores, double ratio);

/* A machine's vote: its worst pair of the chip's own lattice. Zero it, then add each pair. */
typedef struct {
    double ratio;      /* 0 until a pair counts */
    uint32_t measured; /* a bit for each pair of the lattice */
} LatticeVote;

/* Returns whether this pair is now the worst. */
bool verdict_vote_add(LatticeVote *vote, Shape probe, uint32_t cores, double ratio);

/* Whether the vote has the pairs that it takes to call the chip flat. */
bool verdict_vote_is_complete(const LatticeVote *vote, uint32_t cores);

/* The pair that says what this run found of its chip. NULL if it cannot tell: no lattice pair
 * votes, or they were flat and one that matters is missing. */
const Pair *verdict_deciding_pair(const Run *run, const Pairs *pairs);

/* The public names. CLASS_UNKNOWN and OBJECTION_NONE give NULL. */
const char *verdict_class_name(NotchClass notch_class);
NotchClass verdict_class_named(const char *name);
const char *verdict_confidence_name(Confidence confidence);
const char *verdict_objection_code(Objection objection);

/* For people: "notch", "flat" and so on; and a clause that says why, in lower case. */
const char *verdict_class_label(NotchClass notch_class);
const char *verdict_objection_text(Objection objection);

#endif
