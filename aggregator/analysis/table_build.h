/* Makes the cross-chip table of a store. */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_TABLE_BUILD_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_TABLE_BUILD_H

#include "aggregator/analysis/table.h"
#include "aggregator/fleet/loader.h"

/* Call table_free either way. The table does not refer to the store afterwards. */
MUST_CHECK bool table_build(Table *table, Store *store, bool allow_simulated, Error *err);

/* The same, by fleet_reload. */
MUST_CHECK bool table_rebuild(Table *table, Store *store, Loader *loader, Error *err);

#endif
