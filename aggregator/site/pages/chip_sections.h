/* The sections of a chip's page that show rows of the table, one topic each. With no rows, each
 * says how to contribute some. */
#ifndef ANEFLEET_AGGREGATOR_SITE_PAGES_CHIP_SECTIONS_H
#define ANEFLEET_AGGREGATOR_SITE_PAGES_CHIP_SECTIONS_H

#include "aggregator/site/common/page.h"

void chip_lattice(Page *page, const SiteChip *chip);
void chip_sweeps(Page *page, const SiteChip *chip);
void chip_fixes(Page *page, const SiteChip *chip);
void chip_energy(Page *page, const SiteChip *chip);

#endif
