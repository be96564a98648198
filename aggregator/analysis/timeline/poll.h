/* Asking a chip's machines, each once, and summing up what they say. */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_TIMELINE_POLL_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_TIMELINE_POLL_H

#include "aggregator/analysis/tally/roll.h"
#include "aggregator/analysis/tally/sides.h"
#include "aggregator/analysis/timeline/machine_verdicts.h"

/* What one source's machines say together. With none, `source` is SOURCE_NONE and the rest NAN, 0
 * or NULL. */
typedef struct {
    Source source;
    uint32_t machines;
    uint32_t through_core_ml; /* of those */
    double ratio;             /* NAN if it is split */
    Middle split;
    double ratio_min, ratio_max;
    const Experiment *pair;                  /* the middle one of the machines' worst pairs */
    double off_ns, on_ns, off_gbps, on_gbps; /* of the machines that have that one; may be NAN */
    const MacOS *os; /* the newest build, if every vote is from one step that has a version */
} Verdict;

extern const Verdict no_verdict;

typedef enum {
    DISPUTE_NONE,
    DISPUTE_SPLIT,
    DISPUTE_SOURCE,    /* the majority of another source is opposed */
    DISPUTE_MACHINES,  /* a quarter of the machines are */
    DISPUTE_OUTSIDE,   /* a figure outside the timeline is opposed to every era */
    DISPUTE_UNCHANGED, /* the machines that ran both of the last two eras saw no change */
} Dispute;

/* Why a flat verdict is no all-clear. */
typedef enum { CAVEAT_NONE, CAVEAT_ELSEWHERE, CAVEAT_ALL_SLOW } Caveat;

/* The one answer for a chip, or for one step of its timeline. */
typedef struct {
    const char *chip;
    uint32_t ane_cores;
    Verdict verdict;
    Dispute dispute;
    Verdict other; /* the figure that disputes it */
    Caveat caveat;
    const Row *elsewhere; /* if it is flat: the worst pair outside the lattice that is not */
} Headline;

typedef struct {
    MachineVerdict *items;
    size_t count;
} VoteSpan;

/* Zero it and open its roll. Running out of memory sticks in `column.failed`. */
typedef struct {
    VEC(MachineVerdict *) votes; /* the newest build first */
    Medians column;
    Roll roll;
} Poll;

/* Replaces the poll's votes by each machine's newest in those scopes. Unless `side` is NAN, votes
 * that are split or opposed to that ratio are passed over. Returns how many were not, old ones too.
 */
size_t poll_gather(Poll *poll, VoteSpan span, Scope scopes, double side);

/* Three machines, or a reviewed one. */
bool poll_has_quorum(const Poll *poll);

Verdict poll_verdict(Poll *poll, Source source);
Verdict poll_most_trusted(Poll *poll);

/* The most trusted source's, except that open machines yield to the next source down to `rival` if
 * they are split, or too few to contradict it. */
Verdict poll_leading(Poll *poll, Source rival);

/* Sets the dispute, if the headline is split or the poll's votes are against it. Spoils the poll.
 */
void poll_dissent(Poll *poll, Headline *headline);

void poll_free(Poll *poll);

bool verdict_is_split(const Verdict *verdict);
bool verdict_is_flat(const Verdict *verdict);

/* The verdict with one of its two figures as its ratio, for where a ratio must be given. */
Verdict verdict_half(const Verdict *verdict, double figure);

/* The public name; NULL for DISPUTE_NONE and CAVEAT_NONE. */
const char *dispute_name(Dispute dispute);
const char *caveat_name(Caveat caveat);

#endif
