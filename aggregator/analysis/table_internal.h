/* For table_build.c: each of these fills one of the table's lists, in this order. */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_TABLE_INTERNAL_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_TABLE_INTERNAL_H

#include "aggregator/analysis/table.h"

MUST_CHECK bool rows_build(Table *table, Error *err);
MUST_CHECK bool builds_build(Table *table, Error *err);
MUST_CHECK bool chip_verdicts_build(Table *table, Error *err);
MUST_CHECK bool set_aside_build(Table *table, Error *err);
MUST_CHECK bool notes_build(Table *table, Error *err);

#endif
