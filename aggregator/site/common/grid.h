/* Tables on a page. Each cell names its column, so that one list gives both the titles and the
 * rows. A title that starts with '>' heads a column of numbers. */
#ifndef ANEFLEET_AGGREGATOR_SITE_COMMON_GRID_H
#define ANEFLEET_AGGREGATOR_SITE_COMMON_GRID_H

#include "aggregator/render/record.h"
#include "aggregator/site/common/page.h"

void grid_begin(Page *page, const char *caption);

/* Says so if `left_out` rows are not shown. */
void grid_end(Page *page, size_t left_out);
void grid_note_left_out(Page *page, size_t count, const char *noun);

/* Each starts a cell for the caller to fill, and returns `page`. grid_row starts a row with its
 * heading cell, and after grid_open_cell the caller adds attributes and the ">". In a table that
 * writes its own head, titles are NULL. */
Page *grid_row(Page *page, const char *title);
Page *grid_cell(Page *page, const char *title);
Page *grid_prose_cell(Page *page, const char *title);
Page *grid_open_cell(Page *page, const char *title);

/* Whole cells. The interval and the time go under the figure, if they are known. */
void grid_text(Page *page, const char *title, const char *text);
void grid_number(Page *page, const char *title, Label number);
void grid_ratio(Page *page, const char *title, Estimate ratio);
void grid_speed(Page *page, const char *title, double gbps, double elapsed_ns);

/* The record's column of that title, as the text table has it: on one line, or wrapped. */
void grid_plain(Page *page, const Record *record, const char *title);
void grid_prose(Page *page, const Record *record, const char *title);

#endif
