/* Writes a run's assessment into a digest. It judges nothing itself. */
#ifndef ANEFLEET_AGGREGATOR_DIGEST_FROM_RUN_H
#define ANEFLEET_AGGREGATOR_DIGEST_FROM_RUN_H

#include "aggregator/digest/digest.h"

MUST_CHECK bool digest_from_run(DigestDraft *draft, const Run *run, Error *err);

#endif
