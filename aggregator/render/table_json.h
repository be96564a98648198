/* For table.c and by_os.c: the table for programs (schemas/table.schema.json). */
#ifndef ANEFLEET_AGGREGATOR_RENDER_TABLE_JSON_H
#define ANEFLEET_AGGREGATOR_RENDER_TABLE_JSON_H

#include "aggregator/analysis/table.h"

void table_json_json(const Table *table, Buf *out);

/* A line for each of the JSON's "rows". */
void table_json_csv(const Table *table, Buf *out);

/* A line for each chip and build, with its version's verdict. */
void table_json_by_os_csv(const Table *table, Buf *out);

#endif
