/* The fleet as flat tables, for a database or a spreadsheet (docs/open-data.md). Each table is
 * written twice, as CSV and as JSON Lines, from the same fields. */
#ifndef ANEFLEET_AGGREGATOR_EXPORT_FLAT_H
#define ANEFLEET_AGGREGATOR_EXPORT_FLAT_H

#include "aggregator/fleet/fleet.h"
#include "aggregator/render/record.h"

typedef enum { FLAT_RUNS, FLAT_FINDINGS, FLAT_SAMPLES } FlatTable;

/* The caller empties these as they fill. */
typedef struct {
    Buf csv, jsonl;
    CsvOrder order; /* set by flat_header */
} FlatText;

const char *flat_table_name(FlatTable table);
void flat_header(FlatTable table, FlatText *out);

/* Appends the input's lines. Only FLAT_SAMPLES needs its `run`; the others take NULL. */
void flat_lines(FlatTable table, const Fleet *fleet, const Input *input, const Run *run,
                FlatText *out);

#endif
