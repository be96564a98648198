/* The store as a file: opening, versions, transactions and backup. */
#include "aggregator/store/database.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "aggregator/store/digests.h"
#include "common/base/asset.h"
#include "common/base/file.h"

#define APPLICATION_ID 1095648582 /* "ANEF" */
#define SCHEMA_VERSION 1
#define QUOTED(text) #text
#define AS_TEXT(number) QUOTED(number)

enum { BUSY_TIMEOUT_MS = 10000 };

/* FULL makes a commit wait for the disk. secure_delete makes a withdrawal really erase.
 * cache_spill lets a batch of `ingest` keep its changed pages, and so write each of them once. */
static const char SETTINGS[] = "PRAGMA journal_mode = WAL;"
                               "PRAGMA synchronous = FULL;"
                               "PRAGMA fullfsync = ON;"
                               "PRAGMA secure_delete = ON;"
                               "PRAGMA cache_spill = 16384;"
                               "PRAGMA journal_size_limit = 67108864;";

/* It only reads, so whatever it refuses is left untouched. */
static bool check_version(Store *store, bool *empty, Error *err)
{
    Query query = query_begin(store, "SELECT *, (SELECT count(*) FROM sqlite_master)"
                                     " FROM pragma_application_id, pragma_user_version");
    const bool found = query_step(&query);
    const int64_t application = found ? query_int(&query, 0) : 0;
    const int64_t version = found ? query_int(&query, 1) : 0;

    *empty = found && application == 0 && version == 0 && query_int(&query, 2) == 0;
    if (!query_end(&query, err))
        return false;
    if (!*empty && application != APPLICATION_ID)
        return error_set(err, "not_a_store", "it is not an anefleet store");
    if (version > SCHEMA_VERSION)
        return error_set(err, "newer_store",
                         "it has schema version %" PRId64 " and this release knows only %d; "
                         "use a later release",
                         version, SCHEMA_VERSION);
    return true;
}

static bool create_tables(Store *store, Error *err)
{
    return database_run(store, asset_find(aggregator_assets, "aggregator/store/schema.sql")->data,
                        err) &&
           database_run(store, "PRAGMA application_id = " AS_TEXT(APPLICATION_ID), err) &&
           database_run(store, "PRAGMA user_version = " AS_TEXT(SCHEMA_VERSION), err);
}

static bool add_cache(Store *store, Error *err)
{
    return database_run(store, asset_find(aggregator_assets, "aggregator/store/digests.sql")->data,
                        err);
}

static bool prepare(Store *store, StoreMode mode, Error *err)
{
    bool empty, cached;
    int64_t stale = 0;

    store->digest_version = digest_version();
    if (!check_version(store, &empty, err))
        return false;
    if (mode == STORE_READ_ONLY || sqlite3_db_readonly(store->db, "main"))
        return !empty || error_set(err, "not_a_store", "it is empty");
    if (!database_run(store, SETTINGS, err) || !digests_exist(store, &cached, err) ||
        (cached && !digests_find_stale(store, &stale, err)))
        return false;

    /* Look again under the write lock, since another process may have got there first. */
    return (cached && stale == 0) ||
           (store_begin(store, err) && check_version(store, &empty, err) &&
            (!empty || create_tables(store, err)) && digests_exist(store, &cached, err) &&
            (cached || add_cache(store, err)) && database_renew_digests(store, err) &&
            store_commit(store, err));
}

/* A read-only connection cannot remove the two files that reading makes beside a store, while any
 * other moves into the store what a crash left in them. So choose by whether they are there. */
static int open_flags(const char *name, StoreMode mode)
{
    Error ignored;
    Path log;

    if (mode == STORE_READ_ONLY && path_format(&log, &ignored, "%s-wal", name) &&
        file_exists(log.text))
        return SQLITE_OPEN_READONLY;
    return SQLITE_OPEN_READWRITE | (mode == STORE_MAY_CREATE ? SQLITE_OPEN_CREATE : 0);
}

static Store *open_connection(const char *name, StoreMode mode, Error *err)
{
    Store *store = calloc(1, sizeof *store);
    const int status = store ? sqlite3_open_v2(name, &store->db,
                                               open_flags(name, mode) | SQLITE_OPEN_NOMUTEX, NULL)
                             : SQLITE_NOMEM;

    if (status == SQLITE_NOMEM)
        error_no_memory(err);
    else if (status != SQLITE_OK)
        error_format(err, "store_failed", "it cannot be opened: %s",
                     strerror(sqlite3_system_errno(store->db)));
    else if (sqlite3_busy_timeout(store->db, BUSY_TIMEOUT_MS) == SQLITE_OK &&
             prepare(store, mode, err))
        return store;
    store_close(store);
    return NULL;
}

/* With "./" before it, SQLite cannot take a file's name for a URI or for ":memory:". */
static bool plain_path(Path *plain, const char *path, Error *err)
{
    return path_format(plain, err, "%s%s", path[0] == '/' ? "" : "./", path);
}

Store *store_open(const char *path, StoreMode mode, Error *err)
{
    Path plain;

    if (!plain_path(&plain, path, err))
        return NULL;
    Store *store = open_connection(plain.text, mode, err);
    if (!store)
        error_format(err, err->code, "the store %s: %s", path, err->message);
    return store;
}

Store *store_open_in_memory(const char *path, Error *err)
{
    Store *store = open_connection(":memory:", STORE_MAY_CREATE, err);

    if (store && path && !(store->below = store_open(path, STORE_READ_ONLY, err))) {
        store_close(store);
        return NULL;
    }
    return store;
}

void store_close(Store *store)
{
    if (!store)
        return;
    for (size_t i = 0; i < COUNT_OF(store->prepared); i++)
        sqlite3_finalize(store->prepared[i].statement);
    sqlite3_close(store->db);
    store_close(store->below);
    free(store);
}

bool store_begin(Store *store, Error *err)
{
    return database_run(store, "BEGIN IMMEDIATE", err);
}

bool store_commit(Store *store, Error *err)
{
    return database_run(store, "COMMIT", err);
}

void store_rollback(Store *store)
{
    if (!sqlite3_get_autocommit(store->db))
        sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
}

bool store_data_version(Store *store, int64_t *version, Error *err)
{
    return database_get_int(store, "PRAGMA data_version", version, err);
}

bool store_size(Store *store, uint64_t *size_bytes, Error *err)
{
    int64_t bytes;
    const bool ok =
        database_get_int(store,
                         "SELECT (page_count - freelist_count) * page_size"
                         " FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
                         &bytes, err);

    *size_bytes = (uint64_t)bytes;
    return ok;
}

/* VACUUM INTO does not wait for the disk, and the copy gets its name only once it is whole. */
static bool put_in_place(const char *draft, const char *path, Error *err)
{
    const int fd = open(draft, O_RDWR | O_CLOEXEC);
    const bool ok = (fd >= 0 && fsync(fd) == 0 && rename(draft, path) == 0) ||
                    error_errno(err, "unwritable", "cannot write %s", path);

    if (fd >= 0)
        close(fd);
    return ok;
}

bool store_backup(Store *store, const char *path, Error *err)
{
    Path draft;

    if (file_exists(path))
        return error_set(err, "exists", "%s exists; a backup never overwrites", path);
    if (!plain_path(&draft, path, err) ||
        !path_format(&draft, err, "%s.%ld.tmp", draft.text, (long)getpid()))
        return false;
    Query query = query_begin(store, "VACUUM INTO ?");
    query_bind_text(&query, draft.text);
    const bool ok = query_end(&query, err) && put_in_place(draft.text, path, err);
    unlink(draft.text);
    return ok;
}
