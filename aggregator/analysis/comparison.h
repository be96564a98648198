/* What macOS updates changed: the cells that were asked for, and how far reruns move by themselves.
 */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_COMPARISON_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_COMPARISON_H

#include "aggregator/analysis/compare/series.h"
#include "aggregator/analysis/compare/spread.h"
#include "aggregator/analysis/filter.h"
#include "aggregator/analysis/table.h"

typedef struct {
    Cells cells;
    VEC(const Step *) broken; /* the steps in question on which every run failed */
} Comparison;

/* A cell passes the filter by its later side. `only` may be NULL. Call comparison_free either way.
 */
MUST_CHECK bool comparison_build(Comparison *comparison, const Table *table,
                                 const CompareRequest *request, const Filter *only, Error *err);
void comparison_free(Comparison *comparison);

/* Whether the two chosen ends are not the same macOS. */
bool comparison_has_two_ends(const CompareRequest *request);

#endif
