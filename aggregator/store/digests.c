#include "aggregator/store/digests.h"

bool digests_exist(Store *store, bool *exist, Error *err)
{
    int64_t count;
    const bool ok = database_get_int(
        store, "SELECT count(*) FROM sqlite_master WHERE name = 'versioned_digests'", &count, err);

    *exist = count > 0;
    return ok;
}

bool digests_find_stale(Store *store, int64_t *number, Error *err)
{
    /* Unlike !=, each of these can use the index. */
    Query query =
        query_begin(store, "SELECT number FROM versioned_digests WHERE version < ?1"
                           " UNION ALL SELECT number FROM versioned_digests WHERE version > ?1");

    query_bind_int(&query, store->digest_version);
    *number = query_step(&query) ? query_int(&query, 0) : 0;
    return query_end(&query, err);
}

static bool digest_again(Query *row, Entry *entry, Error *err)
{
    const InputType type = (InputType)query_int(row, 1);
    size_t size, id_size;
    const void *bytes = query_bytes(row, 2, &size), *id = query_bytes(row, 0, &id_size);
    Error why;

    if (row->status != SQLITE_ROW)
        return error_no_memory(err);
    if (type == INPUT_BUNDLE || type == INPUT_WITHDRAWAL
            ? entry_from_bundle(entry, bytes, size, &why)
            : entry_from_record(entry, type, bytes, size, &why))
        return true;
    entry_free(entry);
    if (error_is(&why, ERROR_NO_MEMORY))
        return error_no_memory(err);
    if (id_size != sizeof(Id))
        return error_set(err, "corrupt_store", "the store holds a damaged id; restore a backup");
    return entry_from_refusal(entry, id, &why, err);
}

bool digests_make(Store *store, int64_t number, Entry *entry, Digest *digest, Error *err)
{
    Query query = query_begin(store, "SELECT id, type, bytes FROM inputs WHERE number = ?");

    query_bind_int(&query, number);
    const bool ok = query_step(&query) ? digest_again(&query, entry, err)
                                       : error_set(err, "corrupt_store",
                                                   "the store has lost an input; restore a backup");
    return query_end(&query, err) && ok &&
           digest_read(entry->digest.data, entry->digest.size, digest, err);
}

bool digests_put(Store *store, int64_t number, const Entry *entry, Error *err)
{
    Query query = query_begin(store, "INSERT OR REPLACE INTO versioned_digests VALUES (?, ?, ?)");

    query_bind_int(&query, number);
    query_bind_int(&query, store->digest_version);
    query_bind_blob(&query, entry->digest.data, entry->digest.size);
    return query_end(&query, err);
}

bool digests_visit(Query *row, StoreVisitor *visit, void *context, Error *err)
{
    Entry entry = {0};
    Digest digest;
    size_t size;
    const void *bytes = query_bytes(row, 2, &size);
    bool ok = row->status == SQLITE_ROW || error_no_memory(err);

    if (query_int(row, 1) == row->store->digest_version)
        ok = ok && digest_read(bytes, size, &digest, err);
    else
        ok = ok && digests_make(row->store, query_int(row, 0), &entry, &digest, err);
    ok = ok && visit(&digest, context, err);
    entry_free(&entry);
    return ok;
}

/* No number is used twice, since only a withdrawal deletes, and that is added first and stays. */
bool store_each_digest(Store *store, int64_t *last, StoreVisitor *visit, void *context, Error *err)
{
    bool cached, ok = digests_exist(store, &cached, err);
    Query query = query_begin(
        store, cached ? "SELECT number, version, digest FROM versioned_digests"
                        " WHERE number > ? ORDER BY number"
                      : "SELECT number, 0, NULL FROM inputs WHERE number > ? ORDER BY number");

    query_bind_int(&query, *last);
    while (ok && query_step(&query)) {
        *last = query_int(&query, 0);
        ok = digests_visit(&query, visit, context, err);
    }
    return query_end(&query, err) && ok &&
           (!store->below || store_each_digest(store->below, &(int64_t){0}, visit, context, err));
}
