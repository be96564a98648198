/* The columns of a chip, of its eras and of its steps (schemas/table.schema.json). */
#ifndef ANEFLEET_AGGREGATOR_RENDER_TIMELINE_COLUMNS_H
#define ANEFLEET_AGGREGATOR_RENDER_TIMELINE_COLUMNS_H

#include "aggregator/render/columns.h"

/* Each is a Columns: of a Timeline, a Step and a Stretch. */
void columns_of_chip(Record *record, const void *item);
void columns_of_step(Record *record, const void *item);
void columns_of_era(Record *record, const void *item);

/* Of a Step on which every run failed. */
void columns_of_broken_step(Record *record, const void *item);

void columns_verdict(Record *record, const Verdict *verdict);

#endif
