/* Each chip's macOS builds: how many runs, how many failed, and what the compiler probe found. */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_TALLY_BUILDS_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_TALLY_BUILDS_H

#include "aggregator/fleet/fleet.h"
#include "common/verdict/compiler_flag.h"

typedef struct {
    const Platform *host;
    const struct Step *step; /* of its chip's timeline, once there is one */
    uint32_t runs, failed_runs;
    uint32_t anec_machines[COMPILER_FLAG_FOUND + 1]; /* by outcome */
    CompilerFlag anec;     /* what most of the machines that could tell found */
    const char *anec_text; /* the options as most of those serialised them, or NULL */
} Build;

typedef VEC(Build) Builds;

typedef struct {
    const Build *items;
    size_t count;
} BuildSpan;

/* Sorted by chip, then by OS. */
MUST_CHECK bool builds_build(Builds *builds, const Fleet *fleet, Error *err);

#endif
