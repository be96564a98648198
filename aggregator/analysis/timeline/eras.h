/* From releases to eras. */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_TIMELINE_ERAS_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_TIMELINE_ERAS_H

#include "aggregator/analysis/timeline/timeline.h"

/* Fills the stretches of a timeline whose steps are judged, and tells each release its own. */
MUST_CHECK bool eras_build(Timeline *timeline, Poll *poll, Error *err);

/* Gathers the votes whose median, in its source, is the stretch's figure. */
void eras_poll(Poll *poll, const Stretch *stretch);

#endif
