/* What the reports are made of, in each format: a title, prose, and lists of records. */
#ifndef ANEFLEET_AGGREGATOR_RENDER_DOCUMENT_H
#define ANEFLEET_AGGREGATOR_RENDER_DOCUMENT_H

#include "aggregator/render/record.h"
#include "aggregator/render/report.h"

typedef struct {
    Columns *columns;
    const void *items;
    size_t count, item_size;
    bool (*includes)(const void *item, const void *context); /* NULL includes all */
    const void *context;
} RecordList;

#define RECORD_LIST(vec, list_columns)                                                             \
    .columns = (list_columns), .items = (vec).items, .count = (vec).count,                         \
    .item_size = sizeof *(vec).items

/* For people. The title carries the warning if the table holds anything simulated. */
void document_title(const Table *table, const char *text, Format format, Buf *out);
void document_heading(const char *text, Format format, Buf *out);
void document_paragraph(const char *text, Format format, Buf *out);

/* Each writes a table under its heading, which may be NULL, unless it has no rows. */
void document_table(TextTable *grid, const char *heading, Format format, Buf *out);
void document_list(const RecordList *list, const char *heading, Format format, Buf *out);

/* Opens a report's JSON with its schema and the `simulated` mark. */
JsonWriter document_open_json(const Table *table, const char *schema, Buf *out);
void document_json_list(JsonWriter *json, const char *name, const RecordList *list);

/* With a column for the `simulated` mark. The header comes from `blank`, an item with no null
 * pointers in it, and from `released`: see record_write_csv_header. */
void document_csv(const Table *table, const RecordList *list, const void *blank,
                  const char *released, Buf *out);

#endif
