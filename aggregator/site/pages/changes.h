/* The cells of a comparison, as the macOS page, the comparisons and the feed show them. */
#ifndef ANEFLEET_AGGREGATOR_SITE_PAGES_CHANGES_H
#define ANEFLEET_AGGREGATOR_SITE_PAGES_CHANGES_H

#include "aggregator/site/common/page.h"
#include "aggregator/site/common/top_n.h"

/* A bounded list of such cells: the newest macOS first. */
void changes_news(const Site *site, TopN *news);

/* The comparison that holds the cell, or the macOS page if that has none. */
SitePath changes_path(const Site *site, const Cell *cell);

/* "fixed", "control slower" */
Label changes_label(Change change);

/* What moved and on how many machines, as a sentence of text. */
void changes_describe(Page *page, const Cell *cell);

/* Rows of links that choose any two versions. `current` says whether this is their page. */
void changes_picker(Page *page, size_t from, size_t to, bool current);

#endif
