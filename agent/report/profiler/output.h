/* The lines and files of Anemll's profiler, for the scripts that read them. docs/profiler.md lists
 * what is the same and what is not. */
#ifndef ANEFLEET_AGENT_REPORT_PROFILER_OUTPUT_H
#define ANEFLEET_AGENT_REPORT_PROFILER_OUTPUT_H

#include "agent/preset/preset.h"
#include "agent/report/profiler/view.h"

/* Appends the DMA_NOTCH_* lines, and with --probe-anec the probe's result. An experiment that the
 * profiler did not have gets no lines. */
void profiler_lines(const ProfilerView *view, Buf *out);

/* Writes report.json, or summary.json and a folder for each scan, into the --out folder. */
MUST_CHECK bool profiler_write(const ProfilerView *view, Error *err);

/* Appends what --host-only prints: this Mac, and the FP16 shapes that a run would time. */
void profiler_plan(const ProfilerOptions *options, const ProfilerHost *host, const Preset *preset,
                   Buf *out);

#endif
