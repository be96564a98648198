/* From builds to steps: which macOS is a release, which is believed, and what its machines say. */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_TIMELINE_STEPS_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_TIMELINE_STEPS_H

#include "aggregator/analysis/timeline/timeline.h"

/* One for each chip and step, in the builds' order, and each build is told its own. They have no
 * votes yet. */
MUST_CHECK bool steps_list(Steps *steps, Builds *builds, const Fleet *fleet, Error *err);

/* Gives each step of a timeline that has its rows and its votes their place and their headline. */
void steps_judge(Timeline *timeline, Poll *poll);

#endif
