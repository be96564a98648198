/* The tables and the plot of run_text.h. */
#ifndef ANEFLEET_AGENT_REPORT_RUN_TABLES_H
#define ANEFLEET_AGENT_REPORT_RUN_TABLES_H

#include "common/verdict/assessment.h"

/* Pairs, compressed weights, sweeps, fixes and other shapes: each that the run has, after a blank
 * line. */
void run_tables_add(const Assessment *assessment, Buf *out);

#endif
