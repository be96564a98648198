/* A default run's screen: the answer, and then what it means. With the opening line and the
 * question it must fit 32 rows of 80 columns. Its sentences are for console_print to wrap. */
#ifndef ANEFLEET_AGENT_RUN_SUMMARY_H
#define ANEFLEET_AGENT_RUN_SUMMARY_H

#include "agent/home/history.h"
#include "common/verdict/assessment.h"

/* `history` holds this run too. A run that failed gets its verdict and the reason, and no more. */
void summary_add(const Assessment *assessment, const History *history, bool colour, Buf *out);

/* What the bundle holds, in a paragraph. It leaves its line open. */
void summary_add_contents(const Run *run, Buf *out);

/* The run in one line, with no newline: "M4 Pro, macOS 27.2.1: affected, 3.23x on the notch". */
void summary_add_one_line(const Assessment *assessment, Buf *out);

/* A sentence on how the run compares with the same Mac's `earlier` one. */
void summary_add_change(const Assessment *assessment, const PastRun *earlier, Buf *out);

#endif
