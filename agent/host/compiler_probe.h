/* The compiler probe: has the ANE compiler gained an option that splits a core's weight transfer?
 * common/verdict/compiler_flag.h judges the answer. */
#ifndef ANEFLEET_AGENT_HOST_COMPILER_PROBE_H
#define ANEFLEET_AGENT_HOST_COMPILER_PROBE_H

#include "agent/process/job.h"
#include "common/verdict/compiler_flag.h"

/* Runs the compiler's option serialiser in a worker of its own. The text holds no paths. */
MUST_CHECK bool compiler_probe_run(char serialized[COMPILER_FLAG_MAX_TEXT], Fault *fault);

/* Runs it, and writes a bundle's "anec". */
void compiler_probe_write(JsonWriter *json);

extern const JobKind compiler_probe_job;

#endif
