/* The members that the profiler's documents share. */
#ifndef ANEFLEET_AGENT_REPORT_PROFILER_FIELDS_H
#define ANEFLEET_AGENT_REPORT_PROFILER_FIELDS_H

#include "common/base/json_writer.h"
#include "common/bundle/id.h"
#include "common/bundle/run.h"

/* Whose figures these are. A string that is not known is NULL. */
typedef struct {
    const char *brand, *hw_model, *label;
    Chip chip;
    uint32_t ane_cores;
    MacOS os;
    bool simulated;
    const char *compiler_options; /* what the compiler probe gave */
    RunIdText run_id;             /* these two are "" if there was no run */
    IdText bundle_id;
} ProfilerHost;

/* "anefleet": what ties a file to its run, and what the profiler never recorded. */
void profiler_put_identity(JsonWriter *json, const ProfilerHost *host);

/* "chip". */
void profiler_put_chip(JsonWriter *json, const ProfilerHost *host);

/* The members of a point that follow from its shape alone. */
void profiler_put_shape(JsonWriter *json, Shape shape, uint32_t cores);

/* "mib_per_core" and "on_prefetch_notch". */
void profiler_put_share(JsonWriter *json, Shape shape, uint32_t cores);

/* What a report has before its points. A `cout` of 0 is not known. */
void profiler_put_heading(JsonWriter *json, const ProfilerHost *host, uint32_t cores,
                          uint32_t cout);

/* What it has after them: "dual_lattice" and "compiler". */
void profiler_put_background(JsonWriter *json, const ProfilerHost *host);

/* The core count that the pair was chosen for. */
uint32_t profiler_lattice_cores(const LatticePair *pair);

/* "name", "note", "cores", "cout" and "cins". */
void profiler_put_lattice_pair(JsonWriter *json, const LatticePair *pair);

/* The whole document of --probe-anec. */
void profiler_put_probe(JsonWriter *json, const ProfilerHost *host);

#endif
