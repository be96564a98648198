/* For compare.c: what to call a change, and how far to believe it. */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_SIGNIFICANCE_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_SIGNIFICANCE_H

#include "aggregator/analysis/compare.h"

/* Each is the later figure over the earlier one. */
typedef struct {
    double off, on, ratio;
} Shift;

Change significance_label(Shift shift, double ratio_before, double ratio_after);

/* Sets each cell's evidence, p_value and more_needed from its counts. */
MUST_CHECK bool significance_weigh(Cell *cells, size_t count, Error *err);

MUST_CHECK bool significance_rerun_spread(const Table *table, RerunSpread *spread, Error *err);

#endif
