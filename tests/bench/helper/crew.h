/* Shares numbered items out over all cores, in batches. */
#ifndef ANEFLEET_TESTS_BENCH_HELPER_CREW_H
#define ANEFLEET_TESTS_BENCH_HELPER_CREW_H

#include <stddef.h>

#include "common/base/error.h"

enum { CREW_MAX_BATCH = 4096 };

/* Does the items from `first` up to `end`. Several of these run at once. */
typedef bool CrewTask(size_t first, size_t end, void *context, Error *err);

/* Stops at the first failure, and reports that one. */
MUST_CHECK bool crew_run(size_t count, CrewTask *task, void *context, Error *err);

#endif
