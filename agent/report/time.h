/* What `time` found, as text and as JSON (schemas/time.schema.json). */
#ifndef ANEFLEET_AGENT_REPORT_TIME_H
#define ANEFLEET_AGENT_REPORT_TIME_H

#include "agent/measure/private_run.h"
#include "agent/report/model_arm.h"
#include "common/base/stats.h"

typedef struct {
    ModelArm arm;
    Estimate us;      /* the median of the rounds' medians; NAN if it failed */
    Estimate speedup; /* the time of the first arm that ran, over this one's */
    bool is_baseline, not_compiled;
    Error error; /* no code unless it failed */
} Timing;

typedef struct {
    LocalMac mac;
    Route route;
    Protocol protocol;
    Conditions conditions;
    Timing items[PROTOCOL_MAX_ARMS];
    size_t count;
} TimeReport;

/* Fills all but the Mac and the conditions. The report then points into both arguments. */
MUST_CHECK bool time_report_read(TimeReport *timings, const Attempt *attempt, const cJSON *result,
                                 Error *err);

void time_report_add_text(const TimeReport *timings, Buf *out);
void time_report_add_json(const TimeReport *timings, Buf *out);

#endif
