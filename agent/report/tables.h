/* The tables and the plot of prose.h. */
#ifndef ANEFLEET_AGENT_REPORT_TABLES_H
#define ANEFLEET_AGENT_REPORT_TABLES_H

#include "agent/report/findings.h"

/* Pairs, compressed weights, sweeps, fixes and other shapes: each that the run has, after a blank
 * line. */
void tables_add(const Findings *findings, Buf *out);

#endif
