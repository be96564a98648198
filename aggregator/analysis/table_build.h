/* Makes the cross-chip table of a store. */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_TABLE_BUILD_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_TABLE_BUILD_H

#include "aggregator/analysis/table.h"

/* Call table_free either way. The table does not refer to the store afterwards. */
MUST_CHECK bool table_build(Table *table, Store *store, bool allow_simulated, Error *err);

/* The same of a table that is zero but for its fleet. */
MUST_CHECK bool table_analyse(Table *table, Error *err);

#endif
