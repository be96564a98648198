/* What `time` found, as text and as JSON (schemas/time.schema.json). */
#ifndef ANEFLEET_AGENT_REPORT_TIME_H
#define ANEFLEET_AGENT_REPORT_TIME_H

#include "agent/measure/attempt.h"
#include "agent/measure/private_run.h"
#include "common/base/stats.h"

typedef struct {
    const char *model;
    Estimate us;      /* the median of the rounds' medians; NAN if it failed */
    Estimate speedup; /* the time of the first model that ran, over this one's */
    bool is_baseline;
    Error error; /* no code unless it failed */
} Timing;

typedef struct {
    LocalMac mac;
    AneRoute route;
    Protocol protocol;
    Conditions conditions;
    Timing items[PROTOCOL_MAX_ARMS];
    size_t count;
} Timings;

/* Fills the items, from the result of an attempt on those models. */
MUST_CHECK bool timings_read(Timings *timings, const CompiledModels *models, const cJSON *result,
                             Error *err);

void timings_add_text(const Timings *timings, Buf *out);
void timings_add_json(const Timings *timings, Buf *out);

#endif
