/* The runs that are wanted, for the front page and the chips' pages. */
#ifndef ANEFLEET_AGGREGATOR_SITE_PAGES_WANTED_H
#define ANEFLEET_AGGREGATOR_SITE_PAGES_WANTED_H

#include "aggregator/site/common/page.h"

/* What the maintainers ask for, each with its reason and its command: of one chip, or with NULL of
 * all. It writes nothing if there is no request. */
void wanted_requests(Page *page, const SiteChip *chip);

/* The requests, and all else that is wanted. */
void wanted_all(Page *page);

#endif
