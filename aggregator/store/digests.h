/* For store/ alone: the cache of digests (digests.sql).
 *
 * Several releases may have one store open. So a digest is read only if this program's version made
 * it, and is otherwise made again from the input's bytes. */
#ifndef ANEFLEET_AGGREGATOR_STORE_DIGESTS_H
#define ANEFLEET_AGGREGATOR_STORE_DIGESTS_H

#include "aggregator/store/database.h"

/* Whether the store has the cache. One that only release 0.1.0 has written to does not. */
MUST_CHECK bool digests_exist(Store *store, bool *exist, Error *err);

/* The number of some input whose digest is of another version, or 0. */
MUST_CHECK bool digests_find_stale(Store *store, int64_t *number, Error *err);

/* Digests that input again. One that this release cannot read is kept, and listed as refused. */
MUST_CHECK bool digests_make(Store *store, int64_t number, Entry *entry, Digest *digest,
                             Error *err);

MUST_CHECK bool digests_put(Store *store, int64_t number, const Entry *entry, Error *err);

/* Calls `visit` with the digest of the query's row, which has a number, a version and a digest. */
MUST_CHECK bool digests_visit(Query *row, StoreVisitor *visit, void *context, Error *err);

#endif
