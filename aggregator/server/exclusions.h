/* What the moderation log excludes right now, whichever process wrote it. It follows one connection
 * to the store, on that connection's thread. */
#ifndef ANEFLEET_AGGREGATOR_SERVER_EXCLUSIONS_H
#define ANEFLEET_AGGREGATOR_SERVER_EXCLUSIONS_H

#include "aggregator/store/moderation.h"

/* Zero it first. */
typedef struct {
    Moderation log;
    int64_t version;
    bool loaded;
} Exclusions;

/* Reads the log again if the store has changed. */
MUST_CHECK bool exclusions_refresh(Exclusions *exclusions, Store *store, Error *err);

/* Fails with `excluded`. `key` may be NULL. */
MUST_CHECK bool exclusions_admit(const Exclusions *exclusions, const Id *id, const PublicKey *key,
                                 Error *err);

void exclusions_free(Exclusions *exclusions);

#endif
