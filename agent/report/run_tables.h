/* The tables and the plot of prose.h. */
#ifndef ANEFLEET_AGENT_REPORT_RUN_TABLES_H
#define ANEFLEET_AGENT_REPORT_RUN_TABLES_H

#include "agent/report/findings.h"

/* Pairs, compressed weights, sweeps, fixes and other shapes: each that the run has, after a blank
 * line. */
void run_tables_add(const Findings *findings, Buf *out);

typedef struct {
    char text[48];
} TableCell;

/* "4096x2048"; and "3.18-3.25", or "-" where there is no interval. */
TableCell run_tables_shape_cell(Shape shape);
TableCell run_tables_interval_cell(Estimate estimate);

#endif
