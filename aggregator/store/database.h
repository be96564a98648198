/* For store/ alone: the SQLite connection behind a Store, and a small way to run statements. */
#ifndef ANEFLEET_AGGREGATOR_STORE_DATABASE_H
#define ANEFLEET_AGGREGATOR_STORE_DATABASE_H

#include <sqlite3.h>

#include "aggregator/store/store.h"

enum { DATABASE_MAX_STATEMENTS = 32 };

struct Store {
    sqlite3 *db;
    int64_t digest_version;
    Store *below; /* the file under a store in memory, or NULL */
    struct {
        const char *sql;
        sqlite3_stmt *statement;
    } prepared[DATABASE_MAX_STATEMENTS];
};

/* A statement being run. Failure sticks, so only query_end needs checking. */
typedef struct {
    Store *store;
    sqlite3_stmt *statement;
    int bound;
    int status;
} Query;

/* `sql` must be a literal: it is prepared once, and found again by its address. */
Query query_begin(Store *store, const char *sql);

/* Each binds the next parameter. The bytes must last until query_end. */
void query_bind_int(Query *query, int64_t value);
void query_bind_blob(Query *query, const void *bytes, size_t size);
void query_bind_text(Query *query, const char *text); /* NULL binds null */

/* Whether there is another row. */
bool query_step(Query *query);

int64_t query_int(const Query *query, int column);

/* The column's bytes until the next step. Never NULL. */
const void *query_bytes(Query *query, int column, size_t *size);

/* Runs the statement if it has not been stepped, and lets go of it. */
MUST_CHECK bool query_end(Query *query, Error *err);

MUST_CHECK bool database_run(Store *store, const char *sql, Error *err);
MUST_CHECK bool database_get_int(Store *store, const char *sql, int64_t *value, Error *err);

/* Makes again each digest of another version, inside the caller's transaction. */
MUST_CHECK bool database_renew_digests(Store *store, Error *err);

#endif
