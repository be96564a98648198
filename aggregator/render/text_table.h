/* Tables and prose for people, in a terminal or in Markdown. All text is taken as a submitter's:
 * it cannot move the cursor or become markup. */
#ifndef ANEFLEET_AGGREGATOR_RENDER_TEXT_TABLE_H
#define ANEFLEET_AGGREGATOR_RENDER_TEXT_TABLE_H

#include "aggregator/render/report.h"

enum { SHEET_MAX_COLUMNS = 20 };

typedef struct {
    Buf cells; /* row by row, each cell ending with a NUL; the first row holds the titles */
    size_t cell_count, column_count;
    bool right[SHEET_MAX_COLUMNS];
} Sheet;

/* `titles` is "Chip|>Ratio": a ">" aligns that column to the right. */
Sheet sheet_new(const char *titles);
void sheet_add_column(Sheet *sheet, const char *title);

/* Each adds the next cell. NULL, "" and NAN show as "-". */
void sheet_text(Sheet *sheet, const char *text);
void sheet_printf(Sheet *sheet, const char *format, ...) PRINTF_LIKE(2);
void sheet_fixed(Sheet *sheet, double value, int decimals);
void sheet_range(Sheet *sheet, double low, double high);

/* Writes the sheet under its heading, unless it has no rows, and frees it. */
void sheet_finish(Sheet *sheet, const char *heading, Format format, Buf *out);

void sheet_heading(const char *text, Format format, Buf *out);
void sheet_paragraph(const char *text, Format format, Buf *out);

/* A report's title, and the warning if the table holds anything simulated. */
void sheet_title(const Table *table, const char *text, Format format, Buf *out);

#endif
