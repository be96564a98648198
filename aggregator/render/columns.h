/* The groups of fields and of cells that several reports share. */
#ifndef ANEFLEET_AGGREGATOR_RENDER_COLUMNS_H
#define ANEFLEET_AGGREGATOR_RENDER_COLUMNS_H

#include "aggregator/render/record.h"
#include "aggregator/render/text_table.h"

enum { RATIO_DECIMALS = 3, US_DECIMALS = 1, GBPS_DECIMALS = 1 };

/* Opens a report's JSON with its schema and the `simulated` mark. */
JsonWriter fields_open_report(const Table *table, const char *schema, Buf *out);

/* Writes one item's fields. */
typedef void FieldWriter(Record *record, const void *item);

/* A list of records: a JSON array, or CSV with a last column for the `simulated` mark. The CSV's
 * header comes from `blank`, an item with no null pointers in it. */
typedef struct {
    FieldWriter *write;
    const void *items;
    size_t count, item_size;
    bool (*includes)(const void *item); /* NULL includes all */
    const void *blank;
} RecordList;

#define RECORD_LIST(vec, writer)                                                                   \
    .write = (writer), .items = (vec).items, .count = (vec).count, .item_size = sizeof *(vec).items

void fields_json_list(JsonWriter *json, const char *name, const RecordList *list);
void fields_csv_list(const Table *table, const RecordList *list, Buf *out);

/* cout, cin_off, cin_on, kind, route, dialect, protocol and scheduled. */
void fields_experiment(Record *record, const Experiment *experiment);
void fields_os(Record *record, const MacOS *os);

/* "4096x2016/2048", with the kind unless it is plain FP16. */
void cell_pair(TextTable *grid, const Experiment *experiment);

/* "client ios18", with whatever is not the usual. */
void cell_method(TextTable *grid, const Experiment *experiment);

/* "27.2.1 (26B131)". */
void cell_os(TextTable *grid, const MacOS *os);

#endif
