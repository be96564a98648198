/* The members that the profiler's documents share. */
#ifndef ANEFLEET_AGENT_REPORT_PROFILER_FIELDS_H
#define ANEFLEET_AGENT_REPORT_PROFILER_FIELDS_H

#include "common/base/json_writer.h"
#include "common/bundle/run.h"

/* Whose figures these are. A string that is not known is NULL. */
typedef struct {
    const char *brand, *hw_model, *label;
    Chip chip;
    uint32_t ane_cores;
    MacOS os;
    bool simulated;
    const char *run_id, *bundle_id;
} ProfilerHost;

/* "anefleet": what ties a file to its run, and what the profiler never recorded. */
void profiler_put_identity(JsonWriter *json, const ProfilerHost *host);

/* "chip". */
void profiler_put_chip(JsonWriter *json, const ProfilerHost *host);

/* The members of a point that follow from its shape alone. */
void profiler_put_shape(JsonWriter *json, Shape shape, uint32_t cores);

/* "mib_per_core" and "on_prefetch_notch". */
void profiler_put_share(JsonWriter *json, Shape shape, uint32_t cores);

/* "dual_lattice". */
void profiler_put_lattice(JsonWriter *json);

/* The core count that the pair was chosen for. */
uint32_t profiler_lattice_cores(const LatticePair *pair);

/* "name", "note", "cores", "cout" and "cins". */
void profiler_put_lattice_pair(JsonWriter *json, const LatticePair *pair);

/* "compiler". `serialized` is NULL if the probe failed or did not run. */
void profiler_put_compiler(JsonWriter *json, const char *serialized);

/* The whole document of --probe-anec. */
void profiler_put_probe(JsonWriter *json, const ProfilerHost *host, const char *serialized);

#endif
