/* What a ratio says of a chip. docs/verdicts.md explains each threshold. */
#ifndef ANEFLEET_COMMON_VERDICT_VERDICT_H
#define ANEFLEET_COMMON_VERDICT_VERDICT_H

#include "common/hardware/lattice.h"

#define VERDICT_NOTCH_RATIO 2.0
#define VERDICT_MILDER_RATIO 1.3

/* With this many machines, one liar cannot move a median outside the honest range. */
enum { VERDICT_QUORUM = 3 };

typedef enum {
    CLASS_UNKNOWN,
    CLASS_NO_NOTCH,
    CLASS_MILDER,
    CLASS_NOTCH,
    CLASS_HOST_DOMINATED,
} NotchClass;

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

/* Whether it says anything: an incomplete lattice can show that a chip is slow, but never flat. */
bool verdict_vote_tells(const LatticeVote *vote, uint32_t cores);

/* The public names. CLASS_UNKNOWN gives NULL. */
const char *verdict_class_name(NotchClass notch_class);
NotchClass verdict_class_named(const char *name);
/* For people: "notch", "flat" and so on. */
const char *verdict_class_label(NotchClass notch_class);
/* For a newcomer: "affected", "mildly affected", "not affected" or "could not tell". */
const char *verdict_class_words(NotchClass notch_class);

#endif
