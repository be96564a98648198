/* The columns of the table's lists (schemas/table.schema.json), and groups that others share. */
#ifndef ANEFLEET_AGGREGATOR_RENDER_COLUMNS_H
#define ANEFLEET_AGGREGATOR_RENDER_COLUMNS_H

#include "aggregator/analysis/table.h"
#include "aggregator/render/record.h"

enum { RATIO_DECIMALS = 3, US_DECIMALS = 1, GBPS_DECIMALS = 1 };

/* Each is a Columns: of a Row of any topic, a Build and an InputNote. */
void columns_of_row(Record *record, const void *item);
void columns_of_build(Record *record, const void *item);
void columns_of_note(Record *record, const void *item);

/* Of a pointer to an Input, which is NULL for a header. */
void columns_of_run(Record *record, const void *item);

/* Of a Ruling. */
void columns_of_ruling(Record *record, const void *item);

/* These two also tell a filter what the record is about. */
void columns_chip(Record *record, const char *chip);
void columns_os(Record *record, const MacOS *os);

/* A column for programs with the whole id, and one for people with its start. */
void columns_id(Record *record, const char *key, const char *title, const Id *id);

/* The signer, for programs. Returns it, or "" if the input is no bundle. */
const char *columns_key(Record *record, const Input *input);

/* Nothing for people if `low` is not below `high`. */
void columns_range(Record *record, const char *title, double low, double high);
void columns_microseconds(Record *record, const char *key, const char *title, double ns);

/* The two arms. People see them as one cell under `title`, if that is not NULL. */
void columns_arms(Record *record, const Experiment *experiment, const char *title);

/* Route, dialect, protocol and scheduled: for people "client ios18", and what is unusual. */
void columns_method(Record *record, const Experiment *experiment);

#endif
