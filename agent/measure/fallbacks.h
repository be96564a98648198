/* Measuring scans one after another, with every fallback.
 *
 * A scan is tried on the way that last worked and then on the others, until one gives the right
 * output. All its arms go the same way. If a worker dies of an optional arm, the scan is repeated
 * without that arm. A busy compiler ends it all. */
#ifndef ANEFLEET_AGENT_MEASURE_FALLBACKS_H
#define ANEFLEET_AGENT_MEASURE_FALLBACKS_H

#include "agent/measure/attempt.h"

typedef struct {
    const System *system;
    Progress *progress;
    Protocol protocol;
    uint32_t seed;
    Ways ways;

    /* What the scans so far have taught. Start from zero. */
    bool way_found;
    size_t way; /* in `ways` */
    uint32_t failed_scans;
    bool rest_owed;
    Error busy; /* once it has a code, nothing more is tried or written */
} Fallbacks;

/* As workspace_prepare, for scans whose largest has `bytes` of weights. */
MUST_CHECK bool fallbacks_prepare(const System *system, uint64_t bytes, Error *err);

/* Whether the scan is not to be run: none is after a busy compiler, and Core ML would run the floor
 * on the CPU. */
bool fallbacks_leaves_out(const Fallbacks *fallbacks, const PresetScan *scan);

/* Writes the scan as an element of a bundle's "scans", and returns whether it has timings. */
bool fallbacks_run_scan(Fallbacks *fallbacks, const PresetScan *scan, JsonWriter *json);

/* Writes a bundle's "energy" for the scan's arms, if an earlier scan has found a way that works. */
void fallbacks_run_energy(Fallbacks *fallbacks, const PresetScan *scan, EnergyPlan schedule,
                          JsonWriter *json);

/* A rough guess, for the progress line. `bytes` is of all the arms' weights. */
double fallbacks_expected_s(const PresetScan *scan, Protocol protocol);
double fallbacks_guess_s(size_t arm_count, uint64_t bytes, Protocol protocol);

#endif
