#include "aggregator/intake/reader.h"

#include <errno.h>
#include <string.h>

#include "aggregator/digest/from_published.h"
#include "common/base/encoding.h"
#include "common/base/file.h"
#include "common/base/json_writer.h"
#include "common/base/text.h"
#include "common/bundle/armor.h"

static bool add_record(Entries *entries, InputType type, const char *json, size_t size, Error *why)
{
    Entry *entry = vec_push(entries);
    return entry ? entry_from_record(entry, type, json, size, why) : error_no_memory(why);
}

static bool read_published(Buf *bytes, Entries *entries, Error *why)
{
    Buf record = buf_new(READER_MAX_FILE);
    cJSON *document = NULL;
    const cJSON *runs = NULL;

    bool ok = encoding_normalise(bytes, why) &&
              (document = json_parse(buf_text(bytes), bytes->size, why)) &&
              json_need_schema(document, PUBLISHED_SCHEMA, why) &&
              json_need_array(document, "runs", &runs, why);
    for (const cJSON *run = ok ? runs->child : NULL; ok && run; run = run->next) {
        JsonWriter json = json_writer(&record, 0);
        buf_clear(&record);
        json_put_value(&json, NULL, run);
        ok = buf_check(&record, why) &&
             add_record(entries, INPUT_PUBLISHED, record.data, record.size, why);
    }
    cJSON_Delete(document);
    buf_free(&record);
    return ok;
}

static bool read_profiler(const Buf *bytes, const ProfilerHints *hints, Entries *entries,
                          Error *why)
{
    ProfilerRecords records = {0};

    bool ok = profiler_read(buf_text(bytes), bytes->size, hints, &records, why);
    for (size_t i = 0; ok && i < records.count; i++)
        ok = add_record(entries, INPUT_PROFILER, records.items[i].data, records.items[i].size, why);
    profiler_records_free(&records);
    return ok;
}

static bool add_bundle(Reader *reader, const Buf *bytes, Entries *entries, Error *why)
{
    Entry *entry = vec_push(entries);

    return entry ? bundle_open(&reader->bundle, buf_text(bytes), bytes->size, why) &&
                       entry_from_opened(entry, &reader->bundle, buf_text(bytes), bytes->size, why)
                 : error_no_memory(why);
}

/* Keeps the entries from `first` on only if they were `read` whole, and may be taken. */
static bool admit(const Reader *reader, bool read, Entries *entries, size_t first, Error *why)
{
    for (size_t i = first; read && i < entries->count; i++)
        read = entry_admit(&entries->items[i], reader->settings->allow_simulated, why);
    if (!read)
        entries_truncate(entries, first);
    return read;
}

static void refuse(Reader *reader, const Error *why)
{
    Error *last = &reader->refusals[READER_MAX_REFUSALS - 1];

    if (reader->refused < READER_MAX_REFUSALS)
        reader->refusals[reader->refused++] = *why;
    else if (error_is(why, ERROR_NO_MEMORY))
        *last = *why;
    else if (!error_is(last, ERROR_NO_MEMORY))
        error_format(last, "bad_armor", "and so are more of its blocks");
}

/* Each block stands alone, so a damaged one costs no other. `*blocks` counts them all. */
static bool read_armor(Reader *reader, Entries *entries, size_t *blocks, Error *why)
{
    Buf text = buf_new(2 * READER_MAX_FILE), bytes = buf_new(BUNDLE_MAX_PACKED);
    ArmorReader armor = {0};

    buf_add(&text, buf_text(&reader->file), reader->file.size);
    const bool ok = buf_check(&text, why) && encoding_normalise(&text, why) &&
                    armor_open(&armor, buf_text(&text), text.size, why);
    while (ok && armor_has_next(&armor)) {
        const size_t first = entries->count;
        const bool read =
            armor_next(&armor, &bytes, why) && add_bundle(reader, &bytes, entries, why);

        ++*blocks;
        if (admit(reader, read, entries, first, why))
            continue;
        error_format(why, why->code, "block %zu: %s", *blocks, why->message);
        refuse(reader, why);
    }
    armor_close(&armor);
    buf_free(&bytes);
    buf_free(&text);
    return ok;
}

static bool read_bytes(Reader *reader, FileRole role, bool armored, Entries *entries, Error *why)
{
    Buf *bytes = &reader->file;
    const char *text = buf_text(bytes);

    if (role == ROLE_PUBLISHED)
        return read_published(bytes, entries, why);
    if (bundle_looks_like(text, bytes->size))
        return add_bundle(reader, bytes, entries, why);
    if (reader->settings->signed_only)
        return armored || role == ROLE_ANY ||
               error_set(why, "not_a_bundle",
                         "it is no bundle, and has no block that starts with " ARMOR_BEGIN);
    if (role == ROLE_BUNDLE)
        return armored || add_bundle(reader, bytes, entries, why);
    /* A record, as `export` writes it. */
    if (text_starts_with(text, "{\"schema\":\"" RUN_PROFILER_SCHEMA "\""))
        return add_record(entries, INPUT_PROFILER, text, strcspn(text, "\r\n"), why);
    return read_profiler(bytes, &reader->settings->hints, entries, why);
}

static bool load(const char *path, Buf *bytes, Error *why)
{
    bytes->max_size = READER_MAX_FILE;
    buf_clear(bytes);
    if (file_read(path, bytes, why))
        return true;
    if (error_is(why, "too_large"))
        return error_set(why, "too_large", "it is over %zu MiB", READER_MAX_FILE / MIB);
    /* The same again, without the path. */
    errno = why->system_errno;
    return errno ? error_errno(why, why->code, "it cannot be read") : false;
}

static bool read_file(Reader *reader, const FoundFile *file, Entries *entries, Error *why)
{
    size_t blocks = 0;

    if (!load(file->path, &reader->file, why))
        return file->role == ROLE_ANY && error_is(why, "too_large");
    if (!bundle_looks_like(buf_text(&reader->file), reader->file.size) &&
        !read_armor(reader, entries, &blocks, why))
        return false;

    const size_t first = entries->count;
    return admit(reader, read_bytes(reader, file->role, blocks > 0, entries, why), entries, first,
                 why) &&
           (entries->count > first || blocks > 0 || file->role != ROLE_EXPECTED ||
            error_set(why, "unrecognised", "it is neither a bundle nor a file of the profiler"));
}

/* The first goes by the hash of the file, and each later one by the hash of the one before. */
static void keep_refusals(Reader *reader, Entries *entries)
{
    Id id = id_of(buf_text(&reader->file), reader->file.size);

    for (Error *why = reader->refusals; why < reader->refusals + reader->refused; why++) {
        Entry *entry = error_is(why, ERROR_NO_MEMORY) ? NULL : vec_push(entries);
        Error ignored;

        if (!entry || !entry_from_refusal(entry, &id, why, &ignored))
            error_no_memory(why);
        id = id_of(id.bytes, sizeof id.bytes);
    }
}

void reader_read(Reader *reader, const FoundFile *file, Entries *entries)
{
    Error why;

    reader->refused = 0;
    if (!read_file(reader, file, entries, &why))
        refuse(reader, &why);
    if (reader->refused > 0 && reader->settings->keep_refusals)
        keep_refusals(reader, entries);
}

void reader_free(Reader *reader)
{
    buf_free(&reader->file);
    bundle_free(&reader->bundle);
}

void entries_truncate(Entries *entries, size_t count)
{
    while (entries->count > count)
        entry_free(&entries->items[--entries->count]);
}
