/* The pages. Each writes the whole of one into `page`. */
#ifndef ANEFLEET_AGGREGATOR_SITE_PAGES_PAGES_H
#define ANEFLEET_AGGREGATOR_SITE_PAGES_PAGES_H

#include "aggregator/analysis/compare/series.h"
#include "aggregator/site/common/page.h"

void front_page(Page *page);
void macos_page(Page *page);
void method_page(Page *page);
void find_page(Page *page);
void chip_page(Page *page, const SiteChip *chip);

/* `number` counts from 1. */
void list_page(Page *page, List list, size_t number);

/* Of a request with two chosen ends. */
MUST_CHECK bool comparison_page(Page *page, const CompareRequest *request, Error *err);

/* `bytes` are those of a bundle or of a profiler record, as the store holds them. */
MUST_CHECK bool run_page(Page *page, const Id *id, InputType type, const Buf *bytes, Error *err);

/* The Atom feed of confirmed changes. */
void feed_page(Page *page);

/* Leads on to a run's page, from a short form of its id. */
void run_forward_page(Page page, const Id *id);

#endif
