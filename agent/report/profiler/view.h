/* A run in the profiler's terms: which of its files the run amounts to, and how each scan ended. */
#ifndef ANEFLEET_AGENT_REPORT_PROFILER_VIEW_H
#define ANEFLEET_AGENT_REPORT_PROFILER_VIEW_H

#include "agent/report/profiler/fields.h"
#include "common/verdict/assessment.h"

/* The profiler's own options. Zero and NULL mean "not given". */
typedef struct {
    const char *out;
    const char *label; /* shown in its files alone, as is `cores` */
    uint32_t cores;
    bool probe_anec; /* also print the compiler probe's result */
} ProfilerOptions;

typedef enum {
    LAYOUT_NONE,   /* an experiment that the profiler did not have */
    LAYOUT_SINGLE, /* one scan, in report.json */
    LAYOUT_DUAL,   /* summary.json, and a report.json for each scan */
} ProfilerLayout;

typedef struct {
    const ProfilerOptions *options;
    const Assessment *assessment;
    ProfilerLayout layout;
    ProfilerHost host;
    const Scan *scans[RUN_MAX_SCANS]; /* all but the floor; NULL from scan_count on */
    size_t scan_count;
} ProfilerView;

/* A scan as the profiler would have it. */
typedef struct {
    const Arm *arms; /* none if it failed */
    size_t arm_count;
    uint32_t cores;
    const Pair *pair; /* its worst; may be NULL */
    bool passed;
    Error error; /* why not */
} ScanOutcome;

/* The view points into `options` and `assessment`. */
ProfilerView profiler_view_of(const ProfilerOptions *options, const Assessment *assessment,
                              const Id *bundle);

/* `scan` is NULL if the run failed before it came to one. */
ScanOutcome profiler_view_outcome(const ProfilerView *view, const Scan *scan);

/* Why the figures say nothing of the chip, or NULL. */
const char *profiler_view_set_aside(const ScanOutcome *outcome);

/* The profiler's word for `passed`. */
const char *profiler_view_status(const ScanOutcome *outcome);

#endif
