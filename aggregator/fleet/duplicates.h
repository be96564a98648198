/* For load.c: makes each thing that was measured count once. Both steps look at content alone,
 * so it does not matter how the files were grouped, or when they arrived. */
#ifndef ANEFLEET_AGGREGATOR_FLEET_DUPLICATES_H
#define ANEFLEET_AGGREGATOR_FLEET_DUPLICATES_H

#include "aggregator/fleet/fleet.h"

/* One profiler run leaves a report for each scan, a summary and logs. This keeps the fullest
 * account of each scan, and gives the files of one run one machine. Files that put the same
 * times on two chips or builds are set aside. */
MUST_CHECK bool duplicates_join_profiler_runs(Fleet *fleet, Error *err);

/* Of identical samples, keeps the most trusted source's, else the smallest id's. Then sets aside
 * bare medians wherever their row has samples. */
MUST_CHECK bool duplicates_drop_copies(Fleet *fleet, Error *err);

#endif
