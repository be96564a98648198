/* Chips against macOS, as a table of tiles. */
#ifndef ANEFLEET_AGGREGATOR_SITE_PAGES_MATRIX_H
#define ANEFLEET_AGGREGATOR_SITE_PAGES_MATRIX_H

#include "aggregator/site/common/page.h"

void matrix_releases(Page *page);

/* With a heading of its own; nothing if nobody has run a beta. */
void matrix_betas(Page *page);

#endif
