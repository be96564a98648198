/* Which cells there are, and which runs each holds against each other. */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_COMPARE_CELLS_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_COMPARE_CELLS_H

#include "aggregator/analysis/compare/cell.h"
#include "aggregator/analysis/compare/series.h"

/* Appends the cells of each timeline in turn, by pair and then from the oldest macOS. The timelines
 * need their eras. */
MUST_CHECK bool cells_build(Cells *cells, const Fleet *fleet, const Timeline *timelines,
                            size_t count, const CompareRequest *request, Error *err);

#endif
