/* The sections of a chip's page that show its timeline. */
#ifndef ANEFLEET_AGGREGATOR_SITE_PAGES_CHIP_TIMELINE_H
#define ANEFLEET_AGGREGATOR_SITE_PAGES_CHIP_TIMELINE_H

#include "aggregator/site/common/page.h"

void chip_eras(Page *page, const SiteChip *chip);
void chip_changes(Page *page, const SiteChip *chip);

#endif
