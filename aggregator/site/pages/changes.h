/* Cells, as the macOS page, the chips' pages, the comparisons and the feed show them. */
#ifndef ANEFLEET_AGGREGATOR_SITE_PAGES_CHANGES_H
#define ANEFLEET_AGGREGATOR_SITE_PAGES_CHANGES_H

#include "aggregator/site/common/page.h"
#include "aggregator/site/common/top_n.h"

/* A bounded list of the confirmed changes, in the order of changes_sort. */
void changes_news(const Site *site, bool with_retired, TopN *news);

/* The newest macOS first, and on each, what got slower before the rest. */
void changes_sort(TopN *cells);

/* Where a timeline's cell is shown in full: on its chip's page. */
SitePath changes_path(const Site *site, const Cell *cell);

/* "fixed", "control slower" */
Label changes_label(Change change);

/* Its class in the style sheet. Whatever got slower looks like a regression. */
const char *changes_style(const Cell *cell);

/* What moved and on how many machines, as a sentence of text. */
void changes_describe(Page *page, const Cell *cell);

/* A table of the cells, whose rows are headed by their chips, or else by their updates. */
void changes_table(Page *page, const TopN *cells, bool by_chip);

/* Rows of links that choose any two systems. `current` says whether this is their page. */
void changes_picker(Page *page, const MacOS *from, const MacOS *to, bool current);

#endif
