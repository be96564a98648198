/* The charts. Each appends one SVG element of a bounded size. */
#ifndef ANEFLEET_AGGREGATOR_SITE_CHARTS_CHARTS_H
#define ANEFLEET_AGGREGATOR_SITE_CHARTS_CHARTS_H

#include "aggregator/analysis/dots.h"
#include "aggregator/site/common/page.h"

/* Control against probe, in GB/s, for each chip that has a verdict. */
void chart_speeds(Page *page);

/* Each machine's ratio, a row for each macOS build. Returns how many builds it left out. */
size_t chart_machines(Page *page, const SiteChip *chip);

/* One run's ratio among the machines on one build. */
void chart_place(Page *page, const SiteChip *chip, const Strip *strip, double ratio);

/* The points of the sweep that a row of TOPIC_WINDOW sums up. */
void chart_sweep(Page *page, const SiteChip *chip, const Row *window);

/* The timed calls of a pair that has samples, by round. */
void chart_samples(Page *page, const Pair *pair);

/* Appends the front page's chart as an SVG file that needs nothing else. Check `out` afterwards. */
void chart_speeds_file(const Site *site, Buf *out);

#endif
