/* A withdrawal: the signer's request to remove runs of their own. It names each run and has no
 * wildcard, so replaying it does no harm. */
#ifndef ANEFLEET_COMMON_BUNDLE_WITHDRAWAL_H
#define ANEFLEET_COMMON_BUNDLE_WITHDRAWAL_H

#include "common/base/vec.h"
#include "common/bundle/bundle.h"
#include "common/bundle/run.h"

#define WITHDRAWAL_SCHEMA "anefleet.withdrawal/1"

enum { WITHDRAWAL_MAX_RUNS = 1000 };

typedef VEC(RunId) RunIds;

/* Appends the signed withdrawal of 1 to WITHDRAWAL_MAX_RUNS runs to `out`. */
MUST_CHECK bool withdrawal_seal(const SigningKey *key, const RunId *runs, size_t count, Buf *out,
                                Id *id, Error *err);

/* Appends the runs that an opened bundle's document names. */
MUST_CHECK bool withdrawal_decode(const cJSON *document, RunIds *runs, Error *err);

#endif
