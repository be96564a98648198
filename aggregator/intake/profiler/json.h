/* The profiler's JSON: a report, a dual run's summary, and the compiler probe's result. */
#ifndef ANEFLEET_AGGREGATOR_INTAKE_PROFILER_JSON_H
#define ANEFLEET_AGGREGATOR_INTAKE_PROFILER_JSON_H

#include "aggregator/intake/profiler/draft.h"

/* Adds a draft for each such document in `value`, which may be one or hold some at any depth. */
MUST_CHECK bool profiler_json_read(const cJSON *value, Drafts *drafts, Error *err);

/* Adds the scans of a summary, which a dual log also prints, to `draft`. */
MUST_CHECK bool profiler_json_read_scans(const cJSON *scans, Draft *draft, Error *err);

#endif
