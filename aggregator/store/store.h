/* The SQLite store: each input's own bytes under its id, and a digest of each (schema.sql).
 *
 * A Store is one connection, for one thread at a time. Any number may have the same file open, in
 * any process. Failures are `store_full`, `store_busy`, `corrupt_store`, `store_failed` or
 * `out_of_memory`. */
#ifndef ANEFLEET_AGGREGATOR_STORE_STORE_H
#define ANEFLEET_AGGREGATOR_STORE_STORE_H

#include "aggregator/digest/entry.h"
#include "common/base/vec.h"

typedef struct Store Store;

/* Opening brings the digests up to date, but STORE_READ_ONLY never changes the file. */
typedef enum { STORE_READ_ONLY, STORE_MUST_EXIST, STORE_MAY_CREATE } StoreMode;

/* Returns NULL on failure. A store from a later release (`newer_store`) or a file that is no store
 * (`not_a_store`) is left untouched. */
Store *store_open(const char *path, StoreMode mode, Error *err);

/* A store in memory. With a `path`, it lies over that file: reads see both, and writes never reach
 * the file. */
Store *store_open_in_memory(const char *path, Error *err);

/* `store` may be NULL. An open transaction is rolled back. */
void store_close(Store *store);

/* Writes go between these. What is committed is on disk. After any failure, roll back. */
MUST_CHECK bool store_begin(Store *store, Error *err);
MUST_CHECK bool store_commit(Store *store, Error *err);
void store_rollback(Store *store);

typedef enum { STORE_ADDED, STORE_ALREADY_HELD, STORE_WITHDRAWN } StoreOutcome;

/* Adds an input. A withdrawal removes its signer's runs, and keeps them out from then on. */
MUST_CHECK bool store_put(Store *store, const Entry *entry, StoreOutcome *outcome, Error *err);

/* The id that starts with those digits, among those that store_get knows. `prefix` may be any text.
 * Fails with `not_found` or `ambiguous`. */
MUST_CHECK bool store_find(Store *store, const char *prefix, Id *id, Error *err);

/* Appends an input's very bytes to `out`. Fails with `not_found`, or with `withdrawn` for a bundle
 * that this store removed or refused. It does not look at the moderation log. */
MUST_CHECK bool store_get(Store *store, const Id *id, InputType *type, Buf *out, Error *err);

typedef VEC(Id) Ids;

/* Appends the ids for which store_get fails with `withdrawn`. */
MUST_CHECK bool store_withdrawn_ids(Store *store, Ids *ids, Error *err);

/* Calls `visit` with every digest, in no particular order, as of one moment. The digest lasts
 * until the call returns. A false from `visit` stops the walk and fails it. `*last` starts at 0;
 * given again, it passes over what a file's store has shown before. */
typedef bool StoreVisitor(const Digest *digest, void *context, Error *err);
MUST_CHECK bool store_each_digest(Store *store, int64_t *last, StoreVisitor *visit, void *context,
                                  Error *err);

/* The moderation log's entries, which moderation.h gives a meaning. Putting an entry that is held
 * does nothing; putting another under its number fails with `log_conflict`. */
MUST_CHECK bool store_put_log_entry(Store *store, uint32_t number, const char *json, Error *err);

/* Appends the entries in order, a line each. */
MUST_CHECK bool store_read_log(Store *store, Buf *lines, Error *err);

/* A number that differs whenever another connection has committed since the last call. */
MUST_CHECK bool store_data_version(Store *store, int64_t *version, Error *err);

/* The bytes in use. */
MUST_CHECK bool store_size(Store *store, uint64_t *size_bytes, Error *err);

/* Writes a consistent copy to a new file, while others go on writing. */
MUST_CHECK bool store_backup(Store *store, const char *path, Error *err);

#endif
