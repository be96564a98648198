/* Which chips and which macOS a report is to show. It hides results, and never changes one. */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_FILTER_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_FILTER_H

#include "aggregator/analysis/tally/builds.h"

enum { FILTER_MAX_TERMS = 32 };

/* Zero admits everything. */
typedef struct {
    Platform terms[FILTER_MAX_TERMS]; /* each names a chip or a macOS */
    size_t count;
} Filter;

/* From "M4 Pro,M5 Max,27.2.1". Fails with `usage`. */
MUST_CHECK bool filter_parse(Filter *filter, const char *text, Error *err);

/* One of its chips, if it names any, on one of its macOS, if it names any. NULL stands for every
 * chip or every macOS, and `filter` may be NULL too. */
bool filter_admits(const Filter *filter, const char *chip, const MacOS *os);

/* For a chip or a step: whether it admits any of their builds. */
bool filter_admits_any(const Filter *filter, BuildSpan builds);

bool filter_names_a_macos(const Filter *filter);
bool filter_term_matches(const Platform *term, const char *chip, const MacOS *os);

#endif
