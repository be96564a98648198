/* Judges one run by itself, and writes what it finds into a digest. Whatever depends on other
 * inputs is left to the analysis. */
#ifndef ANEFLEET_AGGREGATOR_DIGEST_FROM_RUN_H
#define ANEFLEET_AGGREGATOR_DIGEST_FROM_RUN_H

#include "aggregator/digest/digest.h"

/* A build's release date may be a little late in the table, and developers get builds early. */
enum { FINDINGS_DAYS_BEFORE_BUILD = 30 };

/* Of one run: pairs, fixes, sweep points and so on. The built-in presets give under 100. */
enum { FINDINGS_MAX = 512 };

MUST_CHECK bool digest_from_run(DigestDraft *draft, const Run *run, Error *err);

#endif
