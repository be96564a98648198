/* Which rows tell of a chip as it is now, and why a flat verdict may be no all-clear. */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_CAVEATS_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_CAVEATS_H

#include "aggregator/analysis/timeline/timeline.h"

/* Of a timeline that has its headline: marks its current rows, and sets the caveats of the chip and
 * of each step. */
void caveats_find(Timeline *timeline);

#endif
