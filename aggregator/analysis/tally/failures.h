/* What broke: failed steps and wrong outputs, counted. */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_TALLY_FAILURES_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_TALLY_FAILURES_H

#include "aggregator/fleet/fleet.h"

/* One error at one step, on one chip and macOS build. */
typedef struct {
    const Platform *host;
    const char *step, *error;
    uint32_t runs, machines;
    const Input *example;
} FailureCount;

typedef VEC(FailureCount) FailureCounts;

/* Sorted by build, the newest first; then by step, error and chip. */
MUST_CHECK bool failures_build(FailureCounts *failures, const Fleet *fleet, Error *err);

/* Whether they differ only in their chip. */
bool failures_alike(const FailureCount *a, const FailureCount *b);

#endif
