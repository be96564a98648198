/* Flat records for programs. One function names a record's fields, and serves for JSON, for a line
 * of CSV and for the CSV's header, so that they cannot drift apart. */
#ifndef ANEFLEET_AGGREGATOR_RENDER_RECORD_H
#define ANEFLEET_AGGREGATOR_RENDER_RECORD_H

#include "common/base/json_writer.h"

typedef enum { RECORD_JSON, RECORD_CSV, RECORD_CSV_HEADER } RecordForm;

typedef struct {
    RecordForm form;
    JsonWriter *json; /* in any form, its `out` is where the record goes */
    size_t fields;
} Record;

/* In JSON a record is an object, and in CSV a line. */
Record record_begin(RecordForm form, JsonWriter *json);
void record_end(Record *record);

/* NULL, "" and NAN are null in JSON and empty in CSV. In CSV, text that a spreadsheet would run as
 * a formula gets a leading apostrophe. */
void record_text(Record *record, const char *name, const char *text);
void record_uint(Record *record, const char *name, uint64_t value);
void record_bool(Record *record, const char *name, bool value);
void record_fixed(Record *record, const char *name, double value, int decimals);

#endif
