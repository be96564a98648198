/* Taking an energy record: the parent's side of meter.h. */
#ifndef ANEFLEET_AGENT_MEASURE_ENERGY_ATTEMPT_H
#define ANEFLEET_AGENT_MEASURE_ENERGY_ATTEMPT_H

#include "agent/measure/attempt.h"

/* Runs an attempt that has a schedule, with a progress line, and writes a bundle's "energy" under
 * `name`. A failure goes into the record. */
void energy_attempt_run(Attempt *attempt, const System *system, JsonWriter *json, const char *name);

#endif
