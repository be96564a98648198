/* The lines and files of Anemll's profiler, for the scripts that read them. docs/profiler.md lists
 * what is the same and what is not. */
#ifndef ANEFLEET_AGENT_REPORT_PROFILER_OUTPUT_H
#define ANEFLEET_AGENT_REPORT_PROFILER_OUTPUT_H

#include "agent/report/findings.h"
#include "agent/run/finish.h"
#include "common/bundle/bundle.h"

/* Appends the DMA_NOTCH_* lines, and with --probe-anec the probe's result. An experiment that the
 * profiler did not have gets no lines. */
void profiler_lines(const FinishSettings *settings, const Findings *findings, const Id *bundle,
                    Buf *out);

/* Writes report.json, or summary.json and a folder for each scan, into the --out folder. */
MUST_CHECK bool profiler_write(const FinishSettings *settings, const Findings *findings,
                               const Id *bundle, Error *err);

/* Appends the document that --host-only prints. */
void profiler_plan(const FinishSettings *settings, const FinishPlan *plan, Buf *out);

#endif
