/* The charts. Each appends one SVG element of a bounded size. */
#ifndef ANEFLEET_AGGREGATOR_SITE_CHARTS_CHARTS_H
#define ANEFLEET_AGGREGATOR_SITE_CHARTS_CHARTS_H

#include "aggregator/analysis/dots.h"
#include "aggregator/site/common/page.h"
#include "common/verdict/sweep.h"

/* Control against probe, in GB/s, for each chip that has a verdict. */
void chart_speeds(Page *page);

/* Each machine's ratio, a row for each macOS build. Returns how many builds it left out. */
size_t chart_machines(Page *page, const SiteChip *chip);

/* One run's ratio among all of the chip's machines, and among those on `build`, which may be NULL.
 */
void chart_place(Page *page, const SiteChip *chip, const Strip *build, double ratio);

/* Speed against Cin: of the sweep that a row of TOPIC_WINDOW sums up, and of one run's. Each opens
 * a figure and its caption, which says how deep and how wide the notch is. The caller closes both.
 */
void chart_window(Page *page, const SiteChip *chip, const Row *window);
void chart_sweep(Page *page, const Sweep *sweep);

/* By how many input channels the probe must change to move that many lines per core. */
double chart_lines_as_cin(Shape probe, uint32_t cores, double lines);

/* The timed calls of a pair that has samples, by round. */
void chart_samples(Page *page, const Pair *pair);

/* Appends the front page's chart as an SVG file that needs nothing else. Check `out` afterwards. */
void chart_speeds_file(const Site *site, Buf *out);

#endif
