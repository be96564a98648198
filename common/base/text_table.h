/* Tables for people, in a terminal or in Markdown. Each cell names its column, so that one list
 * gives both the titles and the rows:
 *
 *     TextTable table = text_table_new(out);
 *     text_table_cell(&table, "Chip", "%s", chip);
 *     text_table_cell(&table, ">Ratio", "%.2f", ratio);
 *     text_table_end_row(&table, NULL);
 *     text_table_finish(&table, TABLE_PLAIN, out);
 *
 * All text is taken as a submitter's: it cannot move the cursor or become markup. */
#ifndef ANEFLEET_COMMON_BASE_TEXT_TABLE_H
#define ANEFLEET_COMMON_BASE_TEXT_TABLE_H

#include "common/base/buf.h"

enum { TEXT_TABLE_MAX_COLUMNS = 20 };

typedef enum { TABLE_PLAIN, TABLE_INDENTED, TABLE_MARKDOWN } TableStyle;

typedef struct {
    Buf titles, cells; /* each ends with a NUL; after a row's cells comes its note */
    size_t row_count, column_count;
    bool right[TEXT_TABLE_MAX_COLUMNS];
} TextTable;

/* It may grow as large as `out`. */
TextTable text_table_new(const Buf *out);

/* Adds the next cell. A '>' before the title aligns the column to the right. */
void text_table_cell(TextTable *table, const char *title, const char *format, ...) PRINTF_LIKE(3);

/* A `note` goes on a line of its own under the row, except in Markdown. It may be NULL. */
void text_table_end_row(TextTable *table, const char *note);

/* Appends the table, unless it has no rows, and frees it. */
void text_table_finish(TextTable *table, TableStyle style, Buf *out);

/* Appends text that Markdown will show as it is. */
void text_table_add_markdown(Buf *out, const char *text);

#endif
