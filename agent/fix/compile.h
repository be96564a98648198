/* Having Core ML compile a package, which only a Mac can. */
#ifndef ANEFLEET_AGENT_FIX_COMPILE_H
#define ANEFLEET_AGENT_FIX_COMPILE_H

#include "agent/process/job.h"

/* Fails with `not_a_mac` where it cannot be done. */
MUST_CHECK bool compile_is_possible(const char *package, Error *err);

/* Compiles a private copy in a worker, and puts the result at `compiled`. Call interrupt_catch
 * first. Fails with `bad_model`, `interrupted`, or as workspace_prepare does. */
MUST_CHECK bool compile_package(const char *package, const char *compiled, Error *err);

extern const JobKind compile_job;

#endif
