/* One list of columns for each table. A function lists an item's columns into a Record, and JSON,
 * CSV, text, Markdown and the site's plain cells are all written from that.
 *
 * `key` names a column for programs, and `title` for people, with a '>' before it to align it to
 * the right. A column that lacks either is left out of those outputs. */
#ifndef ANEFLEET_AGGREGATOR_RENDER_RECORD_H
#define ANEFLEET_AGGREGATOR_RENDER_RECORD_H

#include "aggregator/analysis/tally/builds.h"
#include "common/base/json_writer.h"
#include "common/base/label.h"
#include "common/base/text_table.h"

enum { RECORD_MAX_FIELDS = 48 };

typedef struct {
    const char *key, *title;
    enum { FIELD_TEXT, FIELD_NUMBER, FIELD_BOOL, FIELD_NOTE } type;
    const char *text;
    double number;
    int decimals;
    char own_text[96];
} Field;

/* Call record_begin first. It points into itself, so it must not be copied. */
typedef struct {
    Field fields[RECORD_MAX_FIELDS];
    size_t count;
    const void *context; /* for columns that need more than their item: the Table */

    /* The columns may set these. */
    const char *chip; /* what a filter goes by; NULL passes */
    const MacOS *os;
    BuildSpan builds; /* of a chip or a step; if there are any, a filter goes by these */
    void (*write_nested)(JsonWriter *json, const void *item); /* members that only JSON can hold */
    const void *item;
    char kept[KIB]; /* see record_keep */
} Record;

void record_begin(Record *record, const void *context);

/* Lists one item's columns, in the order in which people see them. */
typedef void Columns(Record *record, const void *item);

/* NULL, "" and NAN are null in JSON, empty in CSV and "-" for people. `text` must outlive the
 * record, while record_printf keeps its own few words. */
void record_text(Record *record, const char *key, const char *title, const char *text);
void record_printf(Record *record, const char *key, const char *title, const char *format, ...)
    PRINTF_LIKE(4);
/* In a column that programs read too, people see two decimals at most. */
void record_number(Record *record, const char *key, const char *title, double number, int decimals);
void record_bool(Record *record, const char *key, bool value);

/* Text that is too long for a terminal's column: there it has a line of its own. A record has one
 * at most. */
void record_note(Record *record, const char *key, const char *title, const char *text);

/* A copy that lasts as long as the record, which has room for one. */
const char *record_keep(Record *record, const char *text);

/* What people see in a cell. NULL if it is not known. `scratch` may hold the text. */
const char *record_cell(const Field *field, Label *scratch);

void record_write_row(const Record *record, TableStyle style, TextTable *table);

/* `name` is NULL inside an array. The second writes into an object that is open. */
void record_write_json(const Record *record, const char *name, JsonWriter *json);
void record_write_members(const Record *record, JsonWriter *json);

/* Where each column of a CSV file is in a record. */
typedef struct {
    uint8_t fields[RECORD_MAX_FIELDS];
    size_t count;
} CsvOrder;

/* Writes the header for records like this one. The columns of `released`, which is the header as of
 * the last release, keep their places, and all others follow them. */
CsvOrder record_write_csv_header(const Record *record, const char *released, Buf *out);

/* Text that a spreadsheet would run as a formula gets a leading apostrophe. */
void record_write_csv(const Record *record, const CsvOrder *order, Buf *out);

#endif
