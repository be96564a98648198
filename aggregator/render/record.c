#include "aggregator/render/record.h"

#include <math.h>
#include <string.h>

#include "common/base/text.h"

Record record_begin(RecordForm form, JsonWriter *json)
{
    if (form == RECORD_JSON)
        json_open_object(json, NULL);
    return (Record){.form = form, .json = json};
}

void record_end(Record *record)
{
    if (record->form == RECORD_JSON)
        json_close(record->json);
    else
        buf_add_char(record->json->out, '\n');
}

/* Starts a field, and says whether its value is to follow. Numbers and truth values are spelt the
 * same in both forms, so CSV has the JSON writer write them, without a name. */
static bool begin_field(Record *record, const char **name, bool known)
{
    Buf *out = record->json->out;

    if (record->form == RECORD_JSON)
        return true;
    if (record->fields++ > 0)
        buf_add_char(out, ',');
    if (record->form == RECORD_CSV_HEADER)
        buf_add_text(out, *name);
    *name = NULL;
    return record->form == RECORD_CSV && known;
}

static void add_csv_text(Buf *out, const char *text)
{
    char printable[4 * KIB];

    text_copy(printable, sizeof printable, text);
    const bool quoted = strpbrk(printable, "\",;");
    const char first = printable[strspn(printable, " ")];
    if (quoted)
        buf_add_char(out, '"');
    if (first && strchr("=+-@", first))
        buf_add_char(out, '\'');
    for (const char *at = printable; *at;) {
        const size_t length = strcspn(at, "\"");
        buf_add(out, at, length);
        at += length;
        if (*at == '"') {
            buf_add_text(out, "\"\"");
            at++;
        }
    }
    if (quoted)
        buf_add_char(out, '"');
}

void record_text(Record *record, const char *name, const char *text)
{
    if (!begin_field(record, &name, true))
        return;
    if (record->form == RECORD_JSON)
        json_put_text(record->json, name, text_or(text, NULL));
    else
        add_csv_text(record->json->out, text);
}

void record_uint(Record *record, const char *name, uint64_t value)
{
    if (begin_field(record, &name, true))
        json_put_uint(record->json, name, value);
}

void record_bool(Record *record, const char *name, bool value)
{
    if (begin_field(record, &name, true))
        json_put_bool(record->json, name, value);
}

void record_fixed(Record *record, const char *name, double value, int decimals)
{
    if (begin_field(record, &name, isfinite(value)))
        json_put_fixed(record->json, name, value, decimals);
}
