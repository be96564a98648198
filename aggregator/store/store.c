/* What the store holds: inputs, their digests, withdrawals and the moderation log. */
#include "aggregator/store/database.h"

#include <inttypes.h>
#include <sodium.h>
#include <string.h>

/* Never change it: it is stored. A clash costs only time, since a match is checked in full. */
static int64_t run_hash(const PublicKey *key, const RunId *run)
{
    uint8_t hash[crypto_shorthash_siphash24_BYTES];
    int64_t value = 0;

    crypto_shorthash_siphash24(hash, key->bytes, sizeof key->bytes, run->bytes);
    for (size_t i = 0; i < 6; i++)
        value = value << 8 | hash[i];
    return value;
}

static Query query_of_run(Store *store, const char *sql, const PublicKey *key, const RunId *run)
{
    Query query = query_begin(store, sql);

    query_bind_blob(&query, key, sizeof *key);
    query_bind_blob(&query, run, sizeof *run);
    return query;
}

static Query query_of_id(Store *store, const char *sql, const Id *id)
{
    Query query = query_begin(store, sql);

    query_bind_blob(&query, id, sizeof *id);
    return query;
}

static bool read_digest(Query *query, int column, Digest *digest, Error *err)
{
    size_t size;
    const void *bytes = query_bytes(query, column, &size);

    return query->status == SQLITE_ROW ? digest_read(bytes, size, digest, err)
                                       : error_no_memory(err);
}

static bool remember_withdrawn(Store *store, const Id *id, Error *err)
{
    Query query = query_of_id(store, "INSERT OR IGNORE INTO withdrawn_ids VALUES (?)", id);
    return query_end(&query, err);
}

static bool remove_input(Store *store, int64_t number, const Id *id, Error *err)
{
    static const char *const deletions[] = {"DELETE FROM inputs WHERE number = ?",
                                            "DELETE FROM digests WHERE number = ?"};

    for (size_t i = 0; i < COUNT_OF(deletions); i++) {
        Query query = query_begin(store, deletions[i]);
        query_bind_int(&query, number);
        if (!query_end(&query, err))
            return false;
    }
    return remember_withdrawn(store, id, err);
}

static bool withdraw_run(Store *store, const PublicKey *key, const RunId *run, Error *err)
{
    Query note =
        query_of_run(store, "INSERT OR IGNORE INTO withdrawn_runs VALUES (?, ?)", key, run);
    Digest digest;

    if (!query_end(&note, err))
        return false;
    Query found = query_begin(
        store, "SELECT number, digest FROM inputs JOIN digests USING (number) WHERE run = ?");
    query_bind_int(&found, run_hash(key, run));
    bool ok = true;
    while (ok && query_step(&found)) {
        ok = read_digest(&found, 1, &digest, err);
        if (ok && memcmp(&digest.head.key, key, sizeof *key) == 0 &&
            memcmp(&digest.head.run_id, run, sizeof *run) == 0)
            ok = remove_input(store, query_int(&found, 0), &digest.head.id, err);
    }
    return query_end(&found, err) && ok;
}

static bool put_digest(Store *store, int64_t number, const Entry *entry, Error *err)
{
    Query query = query_begin(store, "INSERT OR REPLACE INTO digests VALUES (?, ?)");

    query_bind_int(&query, number);
    query_bind_blob(&query, entry->digest.data, entry->digest.size);
    return query_end(&query, err);
}

static bool insert(Store *store, const Entry *entry, const DigestHead *head, bool *added,
                   Error *err)
{
    Query query = query_of_id(
        store, "INSERT OR IGNORE INTO inputs (id, type, run, bytes) VALUES (?, ?, ?, ?)",
        &entry->id);

    query_bind_int(&query, entry->type);
    if (entry->type == INPUT_BUNDLE)
        query_bind_int(&query, run_hash(&head->key, &head->run_id));
    else
        query_bind_null(&query);
    query_bind_blob(&query, buf_text(&entry->bytes), entry->bytes.size);
    if (!query_end(&query, err))
        return false;
    *added = sqlite3_changes(store->db) > 0;
    return !*added || put_digest(store, sqlite3_last_insert_rowid(store->db), entry, err);
}

static bool is_held_below(const Store *store, const Id *id, bool *held, Error *err)
{
    *held = false;
    if (!store->below)
        return true;
    Query query = query_of_id(store->below, "SELECT 1 FROM inputs WHERE id = ?", id);
    *held = query_step(&query);
    return query_end(&query, err);
}

bool store_put(Store *store, const Entry *entry, StoreOutcome *outcome, Error *err)
{
    Digest digest;
    const DigestHead *head = &digest.head;
    bool held, added = false;

    if (!digest_read(entry->digest.data, entry->digest.size, &digest, err))
        return false;
    Query query = query_of_run(store, "SELECT 1 FROM withdrawn_runs WHERE key = ? AND run_id = ?",
                               &head->key, &head->run_id);
    const bool withdrawn = query_step(&query) && entry->type == INPUT_BUNDLE;
    if (!query_end(&query, err))
        return false;
    if (withdrawn) {
        *outcome = STORE_WITHDRAWN;
        return remember_withdrawn(store, &entry->id, err);
    }
    if (!is_held_below(store, &entry->id, &held, err) ||
        (!held && !insert(store, entry, head, &added, err)))
        return false;
    *outcome = added ? STORE_ADDED : STORE_ALREADY_HELD;
    for (size_t i = 0; added && i < head->withdrawn_count; i++)
        if (!withdraw_run(store, &head->key, &digest.withdrawn[i], err))
            return false;
    return true;
}

bool store_get(Store *store, const Id *id, InputType *type, Buf *out, Error *err)
{
    Query query = query_of_id(store,
                              "SELECT type, bytes FROM inputs WHERE id = ?1"
                              " UNION ALL SELECT 0, '' FROM withdrawn_ids WHERE id = ?1",
                              id);
    const bool found = query_step(&query);
    const int64_t stored_type = found ? query_int(&query, 0) : 0;
    size_t size = 0;
    const void *bytes = found ? query_bytes(&query, 1, &size) : "";

    buf_add(out, bytes, size);
    if (!query_end(&query, err))
        return false;
    if (!found && store->below)
        return store_get(store->below, id, type, out, err);
    if (!found)
        return error_set(err, "not_found", "the store has no input with that id");
    if (stored_type == 0)
        return error_set(err, "withdrawn", "its author withdrew that run");
    *type = (InputType)stored_type;
    return buf_check(out, err);
}

bool store_withdrawn_ids(Store *store, Ids *ids, Error *err)
{
    Query query = query_begin(store, "SELECT id FROM withdrawn_ids");
    bool ok = true;

    while (ok && query_step(&query)) {
        size_t size;
        const Id *id = query_bytes(&query, 0, &size);
        ok = size != sizeof *id || vec_append(ids, *id) || error_no_memory(err);
    }
    return query_end(&query, err) && ok &&
           (!store->below || store_withdrawn_ids(store->below, ids, err));
}

/* No number is used twice, since only a withdrawal deletes, and that is added first and stays. */
bool store_each_digest(Store *store, int64_t *last, StoreVisitor *visit, void *context, Error *err)
{
    Query query =
        query_begin(store, "SELECT number, digest FROM digests WHERE number > ? ORDER BY number");
    Digest digest;
    bool ok = true;

    query_bind_int(&query, *last);
    while (ok && query_step(&query)) {
        *last = query_int(&query, 0);
        ok = read_digest(&query, 1, &digest, err) && visit(&digest, context, err);
    }
    return query_end(&query, err) && ok &&
           (!store->below || store_each_digest(store->below, &(int64_t){0}, visit, context, err));
}

/* An input that this release cannot read is kept, and listed as refused. */
static bool digest_again(Query *row, Bundle *scratch, Entry *entry, Error *err)
{
    const InputType type = (InputType)query_int(row, 2);
    size_t size, id_size;
    const void *bytes = query_bytes(row, 3, &size), *id = query_bytes(row, 1, &id_size);
    Error why;

    if (row->status != SQLITE_ROW)
        return error_no_memory(err);
    if (type == INPUT_BUNDLE || type == INPUT_WITHDRAWAL
            ? entry_from_bundle(entry, scratch, bytes, size, &why)
            : entry_from_record(entry, type, bytes, size, &why))
        return true;
    entry_free(entry);
    if (error_is(&why, ERROR_NO_MEMORY))
        return error_no_memory(err);
    if (id_size != sizeof(Id))
        return error_set(err, "corrupt_store", "the store holds a damaged id; restore a backup");
    return entry_from_refusal(entry, id, &why, err);
}

bool database_rebuild_digests(Store *store, Error *err)
{
    Query query = query_begin(store, "SELECT number, id, type, bytes FROM inputs");
    Bundle scratch = {0};
    bool ok = true;

    while (ok && query_step(&query)) {
        Entry entry = {0};
        ok = digest_again(&query, &scratch, &entry, err) &&
             put_digest(store, query_int(&query, 0), &entry, err);
        entry_free(&entry);
    }
    bundle_free(&scratch);
    return query_end(&query, err) && ok;
}

static bool check_log_entry(Store *store, uint32_t number, const char *json, bool *held, Error *err)
{
    Query query = query_begin(store, "SELECT entry = ? FROM moderation WHERE number = ?");

    query_bind_text(&query, json);
    query_bind_int(&query, number);
    *held = query_step(&query);
    const bool differs = *held && !query_int(&query, 0);
    if (!query_end(&query, err))
        return false;
    if (differs)
        return error_set(err, "log_conflict",
                         "two moderation logs differ in entry %" PRIu32
                         "; keep one, and enter the other's rulings again",
                         number);
    return *held || !store->below || check_log_entry(store->below, number, json, held, err);
}

bool store_put_log_entry(Store *store, uint32_t number, const char *json, Error *err)
{
    bool held;

    if (!check_log_entry(store, number, json, &held, err))
        return false;
    if (held)
        return true;
    Query query = query_begin(store, "INSERT INTO moderation VALUES (?, ?)");
    query_bind_int(&query, number);
    query_bind_text(&query, json);
    return query_end(&query, err);
}

/* A store in memory holds only the entries that come after its file's. */
bool store_read_log(Store *store, Buf *lines, Error *err)
{
    if (store->below && !store_read_log(store->below, lines, err))
        return false;
    Query query = query_begin(store, "SELECT entry FROM moderation ORDER BY number");
    while (query_step(&query)) {
        size_t size;
        const void *entry = query_bytes(&query, 0, &size);
        buf_add(lines, entry, size);
        buf_add_char(lines, '\n');
    }
    return query_end(&query, err) && buf_check(lines, err);
}
