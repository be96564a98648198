/* What the table says of single inputs: why one is set aside, or a note on one that is used. */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_SET_ASIDE_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_SET_ASIDE_H

#include "aggregator/analysis/table.h"

/* Each fills the table's list of that name. */
MUST_CHECK bool set_aside_build(Table *table, Error *err);
MUST_CHECK bool notes_build(Table *table, Error *err);

#endif
