/* Tables and prose for people, in a terminal or in Markdown. All text is taken as a submitter's:
 * it cannot move the cursor or become markup. */
#ifndef ANEFLEET_AGGREGATOR_RENDER_TEXT_TABLE_H
#define ANEFLEET_AGGREGATOR_RENDER_TEXT_TABLE_H

#include "aggregator/render/report.h"

enum { TEXT_TABLE_MAX_COLUMNS = 20 };

typedef struct {
    Buf cells; /* row by row, each cell ending with a NUL; the first row holds the titles */
    size_t cell_count, column_count;
    bool right[TEXT_TABLE_MAX_COLUMNS];
} TextTable;

/* `titles` is "Chip|>Ratio": a ">" aligns that column to the right. */
TextTable text_table_new(const char *titles);
void text_table_add_column(TextTable *grid, const char *title);

/* Each adds the next cell. NULL, "" and NAN show as "-". */
void text_table_text(TextTable *grid, const char *text);
void text_table_printf(TextTable *grid, const char *format, ...) PRINTF_LIKE(2);
void text_table_fixed(TextTable *grid, double value, int decimals);
void text_table_range(TextTable *grid, double low, double high);

/* Writes the sheet under its heading, unless it has no rows, and frees it. */
void text_table_finish(TextTable *grid, const char *heading, Format format, Buf *out);

void text_table_heading(const char *text, Format format, Buf *out);
void text_table_paragraph(const char *text, Format format, Buf *out);

/* A report's title, and the warning if the table holds anything simulated. */
void text_table_title(const Table *table, const char *text, Format format, Buf *out);

#endif
