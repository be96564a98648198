/* The profiler's report.json and summary.json (schemas/profiler-output.schema.json). */
#ifndef ANEFLEET_AGENT_REPORT_PROFILER_DOCUMENTS_H
#define ANEFLEET_AGENT_REPORT_PROFILER_DOCUMENTS_H

#include "agent/report/profiler/view.h"

/* report.json. `scan` is NULL if the run failed before it came to one. */
void profiler_put_report(JsonWriter *json, const ProfilerView *view, const Scan *scan);

/* summary.json, for LAYOUT_DUAL. */
void profiler_put_summary(JsonWriter *json, const ProfilerView *view);

/* The summary's array of scans, which DMA_NOTCH_SUMMARY prints too. */
void profiler_put_scans(JsonWriter *json, const char *name, const ProfilerView *view);

#endif
