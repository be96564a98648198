/* What the store holds: inputs, withdrawals and the moderation log. */
#include "aggregator/store/database.h"
#include "aggregator/store/digests.h"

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

static bool remember_withdrawn(Store *store, const Id *id, Error *err)
{
    Query query = query_of_id(store, "INSERT OR IGNORE INTO withdrawn_ids VALUES (?)", id);
    return query_end(&query, err);
}

typedef struct {
    Store *store;
    const PublicKey *key;
    const RunId *run;
} Withdrawn;

static bool remove_if_withdrawn(const Digest *digest, void *context, Error *err)
{
    const Withdrawn *withdrawn = context;
    const DigestHead *head = &digest->head;

    if (memcmp(&head->key, withdrawn->key, sizeof head->key) != 0 ||
        memcmp(&head->run_id, withdrawn->run, sizeof head->run_id) != 0)
        return true;

    Query query = query_of_id(withdrawn->store, "DELETE FROM inputs WHERE id = ?", &head->id);
    return query_end(&query, err) && remember_withdrawn(withdrawn->store, &head->id, err);
}

static bool withdraw_run(Store *store, const PublicKey *key, const RunId *run, Error *err)
{
    Query note =
        query_of_run(store, "INSERT OR IGNORE INTO withdrawn_runs VALUES (?, ?)", key, run);

    if (!query_end(&note, err))
        return false;

    Query found = query_begin(store, "SELECT number, version, digest FROM inputs"
                                     " JOIN versioned_digests USING (number) WHERE run = ?");
    query_bind_int(&found, run_hash(key, run));
    bool ok = true;
    while (ok && query_step(&found))
        ok = digests_visit(&found, remove_if_withdrawn, &(Withdrawn){store, key, run}, err);
    return query_end(&found, err) && ok;
}

static bool withdraw_runs(Store *store, const Digest *digest, Error *err)
{
    for (size_t i = 0; i < digest->head.withdrawn_count; i++)
        if (!withdraw_run(store, &digest->head.key, &digest->withdrawn[i], err))
            return false;
    return true;
}

/* Release 0.1.0 withdraws only the runs that it has digested itself, so its withdrawals are done
 * again. */
bool database_renew_digests(Store *store, Error *err)
{
    int64_t number;
    bool ok;

    while ((ok = digests_find_stale(store, &number, err)) && number > 0) {
        Entry entry = {0};
        Digest digest;

        ok = digests_make(store, number, &entry, &digest, err) &&
             digests_put(store, number, &entry, err) && withdraw_runs(store, &digest, err);
        entry_free(&entry);
        if (!ok)
            break;
    }
    return ok;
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
        query_bind_text(&query, NULL);
    query_bind_blob(&query, buf_text(&entry->bytes), entry->bytes.size);
    if (!query_end(&query, err))
        return false;
    *added = sqlite3_changes(store->db) > 0;
    if (!*added)
        return true;

    /* Release 0.1.0 has no digest of it, and without this mark makes them all at its start. */
    Query mark = query_begin(store, "DELETE FROM digest_version WHERE true");
    return query_end(&mark, err) &&
           digests_put(store, sqlite3_last_insert_rowid(store->db), entry, err);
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
    return !added || withdraw_runs(store, &digest, err);
}

/* Counts the ids from `range[0]` to `range[1]`, up to two, and leaves one of them in `id`. */
static bool count_ids(Store *store, const Id range[2], Id *id, size_t *count, Error *err)
{
    Query query =
        query_begin(store, "SELECT id FROM inputs WHERE id BETWEEN ?1 AND ?2"
                           " UNION ALL SELECT id FROM withdrawn_ids WHERE id BETWEEN ?1 AND ?2");
    size_t size;

    query_bind_blob(&query, &range[0], sizeof *range);
    query_bind_blob(&query, &range[1], sizeof *range);
    while (*count < 2 && query_step(&query)) {
        const Id *found = query_bytes(&query, 0, &size);

        if (size == sizeof *id && (*count == 0 || id_compare(found, id) != 0)) {
            *id = *found;
            ++*count;
        }
    }

    return query_end(&query, err) &&
           (!store->below || count_ids(store->below, range, id, count, err));
}

bool store_find(Store *store, const char *prefix, Id *id, Error *err)
{
    Id range[2];
    size_t count = 0;

    if (!id_range(prefix, &range[0], &range[1]))
        return error_set(err, "not_found", "an id is from %d to 64 hex digits", ID_LEAST_DIGITS);
    if (!count_ids(store, range, id, &count, err))
        return false;
    if (count > 1)
        return error_set(err, "ambiguous", "several ids start with %s; give more of it", prefix);
    return count == 1 || error_set(err, "not_found", "the store has no input with that id");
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
