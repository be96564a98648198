/* Takes out of the profiler's free text what could name a person or a Mac. */
#ifndef ANEFLEET_AGGREGATOR_INTAKE_PROFILER_SCRUB_H
#define ANEFLEET_AGGREGATOR_INTAKE_PROFILER_SCRUB_H

#include "common/base/error.h"

#include <stddef.h>

/* Copies as much of `text` as fits, on one line, without paths, time stamps, process ids, UUIDs,
 * addresses in memory, host names or user names. Fails only with `out_of_memory`. */
MUST_CHECK bool scrub_copy(char *copy, size_t capacity, const char *text, Error *err);

#endif
