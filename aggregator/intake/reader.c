#include "aggregator/intake/reader.h"

#include <errno.h>
#include <string.h>

#include "aggregator/digest/from_published.h"
#include "common/base/encoding.h"
#include "common/base/file.h"
#include "common/base/json_writer.h"
#include "common/base/text.h"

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

static bool read_bytes(Reader *reader, const FoundFile *file, Entries *entries, Error *why)
{
    Buf *bytes = &reader->file;
    const char *text = buf_text(bytes);

    if (file->role == ROLE_PUBLISHED)
        return read_published(bytes, entries, why);
    if (file->role == ROLE_BUNDLE || bundle_looks_like(text, bytes->size)) {
        Entry *entry = vec_push(entries);
        return entry ? bundle_open(&reader->bundle, text, bytes->size, why) &&
                           entry_from_opened(entry, &reader->bundle, text, bytes->size, why)
                     : error_no_memory(why);
    }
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
    const size_t first = entries->count;

    if (!load(file->path, &reader->file, why))
        return file->role == ROLE_ANY && error_is(why, "too_large");
    bool ok = read_bytes(reader, file, entries, why);
    for (size_t i = first; ok && i < entries->count; i++)
        ok = entry_admit(&entries->items[i], reader->settings->allow_simulated, why);
    if (ok && entries->count == first && file->role == ROLE_EXPECTED)
        ok = error_set(why, "unrecognised", "it is neither a bundle nor a file of the profiler");
    if (!ok)
        entries_truncate(entries, first);
    return ok;
}

bool reader_read(Reader *reader, const FoundFile *file, Entries *entries, Error *why)
{
    const bool ok = read_file(reader, file, entries, why);

    if (!ok && reader->settings->keep_refusals && !error_is(why, ERROR_NO_MEMORY)) {
        const Id id = id_of(buf_text(&reader->file), reader->file.size);
        Entry *entry = vec_push(entries);
        Error ignored;
        if (!entry || !entry_from_refusal(entry, &id, why, &ignored))
            error_no_memory(why);
    }
    return ok;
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
