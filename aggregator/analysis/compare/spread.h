/* How far a Mac's figures move by themselves, which says whether the margin is wide enough. */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_COMPARE_SPREAD_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_COMPARE_SPREAD_H

#include "aggregator/analysis/tally/rows.h"

/* As shares. */
typedef struct {
    double median, p95;
    double over_margin; /* of the reruns: those that moved further than SIDES_MARGIN */
} Moves;

/* Between one machine's consecutive runs on one build. */
typedef struct {
    uint32_t reruns;
    Moves ratio;
    Moves times; /* of whichever of the two moved more */
} RerunSpread;

MUST_CHECK bool spread_measure(RerunSpread *spread, const Fleet *fleet, const Rows *rows,
                               Error *err);

#endif
