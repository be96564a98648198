/* The lines and files of Anemll's profiler, for the scripts that read them. docs/profiler.md lists
 * what is the same and what is not. */
#ifndef ANEFLEET_AGENT_REPORT_PROFILER_OUTPUT_H
#define ANEFLEET_AGENT_REPORT_PROFILER_OUTPUT_H

#include "agent/report/profiler/view.h"
#include "common/bundle/bundle.h"
#include "common/verdict/assessment.h"

/* Appends the DMA_NOTCH_* lines, and with --probe-anec the probe's result. An experiment that the
 * profiler did not have gets no lines. */
void profiler_lines(const ProfilerOptions *options, const Assessment *assessment, const Id *bundle,
                    Buf *out);

/* Writes report.json, or summary.json and a folder for each scan, into the --out folder. */
MUST_CHECK bool profiler_write(const ProfilerOptions *options, const Assessment *assessment,
                               const Id *bundle, Error *err);

/* For --host-only: this Mac, and the shapes that a run would time. */
typedef struct {
    const char *scan; /* its scan's name */
    uint32_t cout, cin;
} PlannedShape;

typedef struct {
    const char *brand, *hw_model, *os_version, *os_build; /* NULL if unknown */
    uint32_t ane_cores;
    bool simulated;
    const char *preset;
    const PlannedShape *shapes;
    size_t shape_count;
    const char
        *anec_serialized; /* with --probe-anec: the serialiser's text, or NULL if it failed */
} ProfilerPlan;

/* Appends the document that --host-only prints. */
void profiler_plan(const ProfilerOptions *options, const ProfilerPlan *plan, Buf *out);

#endif
