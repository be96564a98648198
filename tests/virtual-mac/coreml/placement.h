/* Where Core ML runs a function, and what it keeps on disk about that. */
#ifndef VIRTUAL_MAC_COREML_PLACEMENT_H
#define VIRTUAL_MAC_COREML_PLACEMENT_H

#include "tests/virtual-mac/coreml/compiled.h"

/* MLComputeUnits. */
typedef enum { UNITS_CPU, UNITS_CPU_AND_GPU, UNITS_ALL, UNITS_CPU_AND_ENGINE } ComputeUnits;

typedef struct {
    ComputeUnits units;
    const char *function_name; /* or NULL */
} Configuration;

typedef struct {
    const MilFunction *function;
    Unit unit; /* of every operation that is not a constant */
} Placement;

/* Whether the Mac has that unit, and the configuration lets Core ML use it. */
bool placement_permits(ComputeUnits units, Unit unit);

/* What a load and a plan both begin with: `step` says which, for the account. It leaves an entry in
 * Core ML's cache. */
bool placement_prepare(const Compiled *compiled, const char *folder, Configuration configuration,
                       const char *step, Placement *placement, EngineError *error);

#endif
