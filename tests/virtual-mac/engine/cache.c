#include "tests/virtual-mac/engine/cache.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "tests/virtual-mac/core/session.h"

/* An entry is a folder: a copy of the model's files under `model`, and a record of these fields. */
#define RECORD_NAME "entry.json"

typedef struct OpenEntry {
    struct OpenEntry *next;
    char *version;
    char *identity; /* NULL once purged or replaced */
    Program *program;
    size_t users;
} OpenEntry;

static OpenEntry *open_entries;

static char *entry_path(const char *identity, const char *name)
{
    uint8_t digest[crypto_hash_sha256_BYTES];
    char hex[2 * sizeof digest + 1];
    crypto_hash_sha256(digest, (const uint8_t *)identity, strlen(identity));
    sodium_bin2hex(hex, sizeof hex, digest, sizeof digest);
    char *cache = session_path(CACHE_PATH);
    char *path = support_format("%s/%s/%s", cache, hex, name);
    free(cache);
    return path;
}

static cJSON *read_record(const char *identity)
{
    char *path = entry_path(identity, RECORD_NAME);
    char *text = support_read(path, NULL);
    cJSON *record = text ? cJSON_Parse(text) : NULL;
    free(text);
    free(path);
    return record;
}

static void drop_unneeded(void)
{
    for (OpenEntry **link = &open_entries; *link;) {
        OpenEntry *entry = *link;
        if (entry->identity || entry->users > 0) {
            link = &entry->next;
            continue;
        }
        *link = entry->next;
        program_free(entry->program);
        free(entry->version);
        free(entry);
    }
}

bool cache_has(const char *identity)
{
    cJSON *record = read_record(identity);
    bool exists = record != NULL;
    cJSON_Delete(record);
    return exists;
}

bool cache_is_fresh(const char *identity, time_t modified)
{
    cJSON *record = read_record(identity);
    bool is_fresh = record && (time_t)support_number(record, "modified") == modified;
    cJSON_Delete(record);
    return is_fresh;
}

void cache_purge(const char *identity)
{
    char *path = entry_path(identity, "");
    support_remove_tree(path);
    free(path);
    for (OpenEntry *entry = open_entries; entry; entry = entry->next) {
        if (support_equal(entry->identity, identity)) {
            free(entry->identity);
            entry->identity = NULL;
        }
    }
    drop_unneeded();
}

void cache_store(const char *identity, const MilProgram *mil, time_t modified)
{
    cache_purge(identity);
    char *folder = entry_path(identity, "model");
    const char *text_name = NULL;
    for (const MilFile *file = mil->files; file; file = file->next) {
        char *path = support_format("%s/%s", folder, file->name);
        support_write(path, file->bytes, file->size);
        free(path);
        text_name = file->name; /* the first file read is the last of the list */
    }
    free(folder);

    char *version = support_format("%" PRIu64, support_real_ns());
    cJSON *record = cJSON_CreateObject();
    cJSON_AddStringToObject(record, "identity", identity);
    cJSON_AddStringToObject(record, "text", text_name);
    cJSON_AddStringToObject(record, "version", version);
    cJSON_AddNumberToObject(record, "modified", (double)modified);
    char *path = entry_path(identity, RECORD_NAME);
    support_write_json(path, record);
    free(path);
    cJSON_Delete(record);
    free(version);
}

static OpenEntry *read_entry(const char *identity, const cJSON *record)
{
    char *folder = entry_path(identity, "model");
    MilProgram *mil = mil_read(folder, support_text(record, "text"));
    if (mil->verdict != MIL_ACCEPTED)
        support_die("%s is damaged: %s", folder, mil->reason);
    free(folder);

    OpenEntry *entry = support_allocate(1, sizeof *entry);
    *entry = (OpenEntry){open_entries, support_format("%s", support_text(record, "version")),
                         support_format("%s", identity), program_new(mil), 0};
    open_entries = entry;
    return entry;
}

Program *cache_open(const char *identity)
{
    cJSON *record = read_record(identity);
    if (!record)
        return NULL;
    OpenEntry *entry = open_entries;
    while (entry && !support_equal(entry->version, support_text(record, "version")))
        entry = entry->next;
    if (!entry)
        entry = read_entry(identity, record);
    cJSON_Delete(record);
    entry->users++;
    return entry->program;
}

void cache_close(const Program *program)
{
    for (OpenEntry *entry = open_entries; entry; entry = entry->next)
        entry->users -= entry->program == program;
    drop_unneeded();
}
