/* The columns of the table's lists (schemas/table.schema.json), and groups that others share. */
#ifndef ANEFLEET_AGGREGATOR_RENDER_COLUMNS_H
#define ANEFLEET_AGGREGATOR_RENDER_COLUMNS_H

#include "aggregator/analysis/table.h"
#include "aggregator/render/record.h"

enum { RATIO_DECIMALS = 3, US_DECIMALS = 1, GBPS_DECIMALS = 1 };

/* Each is a Columns: of a Headline, a Row of any topic, a Build and an InputNote. */
void columns_of_headline(Record *record, const void *item);
void columns_of_row(Record *record, const void *item);
void columns_of_build(Record *record, const void *item);
void columns_of_note(Record *record, const void *item);

void columns_verdict(Record *record, const Verdict *verdict);

/* The two arms. People see them as one cell under `title`, if that is not NULL. */
void columns_arms(Record *record, const Experiment *experiment, const char *title);

/* Route, dialect, protocol and scheduled: for people "client ios18", and what is unusual. */
void columns_method(Record *record, const Experiment *experiment);

#endif
