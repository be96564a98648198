/* One vote for each machine, however many runs it sent. */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_TALLY_VOTES_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_TALLY_VOTES_H

#include "aggregator/analysis/tally/rows.h"
#include "aggregator/analysis/tally/sides.h"
#include "aggregator/fleet/grouping.h"

typedef struct {
    uint32_t machine;
    uint32_t runs;
    uint32_t input;  /* its first run, in Fleet.inputs */
    const Row *row;  /* one of those that it voted in */
    Figures figures; /* the medians of its runs; the interval only if there is one run */
    Middle split;    /* if its runs of a pair are. Then its figures are NAN, and it abstains */
    double floor_ns;
} Vote;

/* Zero it first. It can be used for count after count, which reuses its memory. */
typedef struct {
    VEC(Vote) votes;   /* by machine number, which is no order to print them in */
    bool lattice_only; /* set it to count only the pairs that vote on their chip */
    Medians column;
    Grouping by_machine;
} Tally;

/* Replaces the votes by those of the machines in these rows, pooled. */
MUST_CHECK bool tally_rows(Tally *tally, const Fleet *fleet, const Row *const *rows, size_t count,
                           Error *err);

/* The medians of the votes, with the interval that Row describes, as one Vote. It is split if
 * the middle votes on a pair are opposed, or if every machine is. */
MUST_CHECK bool tally_median(Tally *tally, Vote *median, Error *err);

void tally_free(Tally *tally);

#endif
