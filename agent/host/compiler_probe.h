/* The compiler probe: has the ANE compiler gained an option that splits a core's weight transfer?
 * common/verdict/compiler_flag.h judges the answer. */
#ifndef ANEFLEET_AGENT_HOST_COMPILER_PROBE_H
#define ANEFLEET_AGENT_HOST_COMPILER_PROBE_H

#include "agent/process/job.h"
#include "common/verdict/compiler_flag.h"

typedef struct {
    char serialized[COMPILER_FLAG_MAX_TEXT]; /* without paths; not set if there is a fault */
    Fault fault;
} CompilerProbe;

/* Runs the compiler's option serialiser in a worker of its own. */
CompilerProbe compiler_probe_run(void);

/* The text, or NULL if the probe failed. */
const char *compiler_probe_text(const CompilerProbe *probe);

/* Writes a bundle's "anec". */
void compiler_probe_write(const CompilerProbe *probe, JsonWriter *json);

extern const JobKind compiler_probe_job;

#endif
