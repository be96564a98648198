/* The baseline for ingest and uploads: the libraries' share of the work, and nothing of ours.
 * It checks no field, computes no id or statistic, and keeps no index. */
#include <fcntl.h>
#include <pthread.h>
#include <sodium.h>
#include <sqlite3.h>
#include <string.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/bundle/bundle.h"
#include "tests/bench/helper/commands.h"
#include "tests/bench/helper/crew.h"

/* From OpenSSH's PROTOCOL.sshsig: the armour, and what is signed ahead of the message's hash. */
#define ARMOUR_BEGIN "-----BEGIN SSH SIGNATURE-----"
#define SIGNED_PREFIX "SSHSIG\0\0\0\022anefleet-result-v1\0\0\0\0\0\0\0\6sha512\0\0\0\100"

enum { ARMOUR_AT = 8, KEY_AT = 33, MAX_FILE = 64 * 1024, MAX_JSON = 256 * 1024 };

/* As durable as the store, and with its size of page. */
static const char SETUP[] = "PRAGMA page_size = 4096;"
                            "PRAGMA journal_mode = WAL;"
                            "PRAGMA synchronous = FULL;"
                            "PRAGMA secure_delete = OFF;"
                            "CREATE TABLE bundles (bytes BLOB);";

typedef struct {
    int folder;
    FileNames names;
    pthread_mutex_t lock; /* over the rest */
    sqlite3 *db;
    sqlite3_stmt *insert;
} Job;

static bool verify(const uint8_t *bundle, size_t size)
{
    const size_t text_at = ARMOUR_AT + strlen(ARMOUR_BEGIN), hash_at = sizeof SIGNED_PREFIX - 1;
    uint8_t blob[BUNDLE_HEADER_SIZE], message[sizeof SIGNED_PREFIX - 1 + crypto_hash_sha512_BYTES];
    const char *end;
    size_t blob_size;

    if (sodium_base642bin(blob, sizeof blob, (const char *)bundle + text_at,
                          BUNDLE_HEADER_SIZE - text_at, "\n", &blob_size, &end,
                          sodium_base64_VARIANT_ORIGINAL) != 0 ||
        blob_size < KEY_AT + crypto_sign_PUBLICKEYBYTES + crypto_sign_BYTES)
        return false;
    memcpy(message, SIGNED_PREFIX, hash_at);
    crypto_hash_sha512(message + hash_at, bundle + BUNDLE_HEADER_SIZE, size - BUNDLE_HEADER_SIZE);
    return crypto_sign_verify_detached(blob + blob_size - crypto_sign_BYTES, message,
                                       sizeof message, blob + KEY_AT) == 0;
}

static bool parse(ZSTD_DCtx *unpacker, const uint8_t *bundle, size_t size)
{
    char json[MAX_JSON];
    const size_t length = ZSTD_decompressDCtx(
        unpacker, json, sizeof json, bundle + BUNDLE_HEADER_SIZE, size - BUNDLE_HEADER_SIZE);
    cJSON *document = ZSTD_isError(length) ? NULL : cJSON_ParseWithLength(json, length);
    const bool parsed = document != NULL;

    cJSON_Delete(document);
    return parsed;
}

static bool take_file(const Job *job, const char *name, ZSTD_DCtx *unpacker, Buf *batch, Error *err)
{
    uint8_t bundle[MAX_FILE];
    const int fd = openat(job->folder, name, O_RDONLY);

    if (fd < 0)
        return error_errno(err, "unreadable", "cannot read %s", name);
    const ssize_t size = read(fd, bundle, sizeof bundle);
    close(fd);
    if (size <= (ssize_t)BUNDLE_HEADER_SIZE || !verify(bundle, (size_t)size) ||
        !parse(unpacker, bundle, (size_t)size))
        return error_set(err, "not_a_bundle", "%s is not a good bundle", name);
    buf_add(batch, bundle, (size_t)size);
    return buf_check(batch, err);
}

static bool sqlite_failed(const Job *job, Error *err)
{
    return error_set(err, "store_failed", "SQLite: %s", sqlite3_errmsg(job->db));
}

static bool execute(const Job *job, const char *sql, Error *err)
{
    return sqlite3_exec(job->db, sql, NULL, NULL, NULL) == SQLITE_OK || sqlite_failed(job, err);
}

static bool insert(const Job *job, const char *bytes, size_t size, Error *err)
{
    return (sqlite3_bind_blob64(job->insert, 1, bytes, size, SQLITE_STATIC) == SQLITE_OK &&
            sqlite3_step(job->insert) == SQLITE_DONE && sqlite3_reset(job->insert) == SQLITE_OK) ||
           sqlite_failed(job, err);
}

static bool take_batch(size_t first, size_t end, void *context, Error *err)
{
    Job *job = context;
    ZSTD_DCtx *unpacker = ZSTD_createDCtx();
    Buf batch = buf_new((size_t)CREW_MAX_BATCH * MAX_FILE);
    size_t starts[CREW_MAX_BATCH + 1] = {0};
    bool ok = unpacker || error_no_memory(err);

    for (size_t i = 0; ok && i < end - first; i++) {
        ok = take_file(job, job->names.items[first + i], unpacker, &batch, err);
        starts[i + 1] = batch.size;
    }
    pthread_mutex_lock(&job->lock);
    ok = ok && execute(job, "BEGIN", err);
    for (size_t i = 0; ok && i < end - first; i++)
        ok = insert(job, batch.data + starts[i], starts[i + 1] - starts[i], err);
    ok = ok && execute(job, "COMMIT", err);
    pthread_mutex_unlock(&job->lock);
    buf_free(&batch);
    ZSTD_freeDCtx(unpacker);
    return ok;
}

static bool open_database(Job *job, const char *path, Error *err)
{
    return (sqlite3_open(path, &job->db) == SQLITE_OK &&
            sqlite3_exec(job->db, SETUP, NULL, NULL, NULL) == SQLITE_OK &&
            sqlite3_prepare_v2(job->db, "INSERT INTO bundles VALUES (?)", -1, &job->insert, NULL) ==
                SQLITE_OK) ||
           sqlite_failed(job, err);
}

static CliStatus run(const CliArgs *args, Error *err)
{
    Job job = {.lock = PTHREAD_MUTEX_INITIALIZER};

    if (args->operand_count != 2)
        return cli_status(error_set(err, ERROR_USAGE, "give a new database and a folder"));
    const char *folder = args->operands[1];
    job.folder = open(folder, O_RDONLY | O_DIRECTORY);
    if (job.folder < 0)
        return cli_status(error_errno(err, "unreadable", "cannot read %s", folder));

    const bool ok = file_list(folder, &job.names, err) &&
                    open_database(&job, args->operands[0], err) &&
                    crew_run(job.names.count, take_batch, &job, err);
    if (ok)
        printf("%zu added\n", job.names.count);
    sqlite3_finalize(job.insert);
    sqlite3_close(job.db);
    file_names_free(&job.names);
    close(job.folder);
    return cli_status(ok);
}

const CliCommand command_bare_ingest = {
    .name = "bare-ingest",
    .operands = "DB DIR",
    .summary = "read, verify, unpack, parse and insert a folder of bundles, and no more",
    .run = run,
};
