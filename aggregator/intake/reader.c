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

static bool is_bundle(const Reader *reader, const FoundFile *file)
{
    return bundle_looks_like(reader->file.data, reader->file.size) || file->role == ROLE_BUNDLE;
}

static bool read_bundle(Reader *reader, Entries *entries, Error *why)
{
    Entry *entry = vec_push(entries);

    if (!entry)
        return error_no_memory(why);
    return entry_from_bundle(entry, &reader->scratch, buf_text(&reader->file), reader->file.size,
                             why);
}

static bool is_published(const Reader *reader, const FoundFile *file)
{
    (void)reader;
    return file->role == ROLE_PUBLISHED;
}

static bool read_published(Reader *reader, Entries *entries, Error *why)
{
    Buf record = buf_new(READER_MAX_FILE);
    cJSON *document = NULL;
    const cJSON *runs = NULL;

    bool ok = encoding_normalise(&reader->file, why) &&
              (document = json_parse(buf_text(&reader->file), reader->file.size, why)) &&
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

/* As `export` writes it. */
static bool is_record(const Reader *reader, const FoundFile *file)
{
    (void)file;
    return text_starts_with(buf_text(&reader->file), "{\"schema\":\"" RUN_PROFILER_SCHEMA "\"");
}

static bool read_record(Reader *reader, Entries *entries, Error *why)
{
    const char *json = buf_text(&reader->file);
    return add_record(entries, INPUT_PROFILER, json, strcspn(json, "\r\n"), why);
}

static bool is_anything(const Reader *reader, const FoundFile *file)
{
    (void)reader;
    (void)file;
    return true;
}

static bool read_profiler(Reader *reader, Entries *entries, Error *why)
{
    ProfilerRecords records = {0};

    bool ok = profiler_read(buf_text(&reader->file), reader->file.size, &reader->settings->hints,
                            &records, why);
    for (size_t i = 0; ok && i < records.count; i++)
        ok = add_record(entries, INPUT_PROFILER, records.items[i].data, records.items[i].size, why);
    profiler_records_free(&records);
    return ok;
}

/* The first that matches reads the file. */
static const struct {
    bool (*matches)(const Reader *reader, const FoundFile *file);
    bool (*read)(Reader *reader, Entries *entries, Error *why);
} formats[] = {
    {is_published, read_published},
    {is_bundle, read_bundle},
    {is_record, read_record},
    {is_anything, read_profiler},
};

static bool load(Reader *reader, const char *path, Error *why)
{
    reader->file.max_size = READER_MAX_FILE;
    buf_clear(&reader->file);
    if (file_read(path, &reader->file, why))
        return true;
    if (error_is(why, "too_large"))
        return error_set(why, "too_large", "it is over %zu MiB", READER_MAX_FILE / MIB);
    /* The same again, without the path. */
    errno = why->system_errno;
    return errno ? error_errno(why, why->code, "it cannot be read") : false;
}

bool reader_read(Reader *reader, const FoundFile *file, Entries *entries, Error *why)
{
    const size_t first = entries->count;
    size_t format = 0;

    if (!load(reader, file->path, why))
        return file->role == ROLE_ANY && error_is(why, "too_large");
    while (!formats[format].matches(reader, file))
        format++;
    bool ok = formats[format].read(reader, entries, why);
    for (size_t i = first; ok && i < entries->count; i++)
        ok = entry_admit(&entries->items[i], reader->settings->allow_simulated, why);
    if (ok && entries->count == first && file->role == ROLE_EXPECTED)
        ok = error_set(why, "unrecognised", "it is neither a bundle nor a file of the profiler");
    if (!ok)
        entries_truncate(entries, first);
    return ok;
}

void reader_free(Reader *reader)
{
    buf_free(&reader->file);
    bundle_free(&reader->scratch);
}

void entries_truncate(Entries *entries, size_t count)
{
    while (entries->count > count)
        entry_free(&entries->items[--entries->count]);
}
