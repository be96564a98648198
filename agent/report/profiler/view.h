/* A run in the profiler's terms: which of its files the run amounts to, and how each scan ended. */
#ifndef ANEFLEET_AGENT_REPORT_PROFILER_VIEW_H
#define ANEFLEET_AGENT_REPORT_PROFILER_VIEW_H

#include "agent/report/profiler/fields.h"

#include "common/bundle/bundle.h"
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
    RunIdText run_id;
    IdText bundle_id;
    ProfilerHost host;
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

/* The view points into `options`, `findings` and itself, so it must not be copied. */
void profiler_view_init(ProfilerView *view, const ProfilerOptions *options,
                        const Assessment *assessment, const Id *bundle);

/* NULL if the run has no scan but the floor. */
const Scan *profiler_view_first_scan(const ProfilerView *view);

/* The next scan that is not the floor, from `scan` on. NULL at the end. */
const Scan *profiler_view_scan_from(const ProfilerView *view, const Scan *scan);

/* What the compiler probe gave, or NULL. */
const char *profiler_view_serialized_options(const ProfilerView *view);

/* `scan` is NULL if the run failed before it came to one. */
ScanOutcome profiler_view_outcome(const ProfilerView *view, const Scan *scan);

/* Why the figures say nothing of the chip, or NULL. */
const char *profiler_view_set_aside(const ScanOutcome *outcome);

/* The profiler's word for `passed`. */
const char *profiler_view_status(const ScanOutcome *outcome);

#endif
