/* A chip's one answer: which votes give it, what disputes it, and what may come next. */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_HEADLINE_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_HEADLINE_H

#include "aggregator/analysis/timeline/timeline.h"

/* Of a timeline that has its eras and its cells. */
MUST_CHECK bool headline_choose(Timeline *timeline, const Fleet *fleet, Poll *poll, Error *err);

#endif
