#include "aggregator/render/record.h"

#include <assert.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/base/text.h"

enum { MOST_DECIMALS_FOR_PEOPLE = 2 };

void record_begin(Record *record, const void *context)
{
    record->count = 0;
    record->context = context;
    record->chip = NULL;
    record->os = NULL;
    record->builds.count = 0;
    record->write_nested = NULL;
}

static Field *add_field(Record *record, const char *key, const char *title)
{
    assert(record->count < RECORD_MAX_FIELDS);
    Field *field = &record->fields[record->count++];

    *field = (Field){.key = key, .title = title, .type = FIELD_TEXT};
    return field;
}

void record_text(Record *record, const char *key, const char *title, const char *text)
{
    add_field(record, key, title)->text = text_or(text, NULL);
}

void record_printf(Record *record, const char *key, const char *title, const char *format, ...)
{
    Field *field = add_field(record, key, title);
    va_list args;

    va_start(args, format);
    vsnprintf(field->own_text, sizeof field->own_text, format, args);
    va_end(args);
    field->text = text_or(field->own_text, NULL);
}

void record_number(Record *record, const char *key, const char *title, double number, int decimals)
{
    Field *field = add_field(record, key, title);

    field->type = FIELD_NUMBER;
    field->number = number;
    field->decimals = decimals;
}

void record_bool(Record *record, const char *key, bool value)
{
    Field *field = add_field(record, key, NULL);

    field->type = FIELD_BOOL;
    field->text = value ? "true" : "false";
    field->number = value;
}

void record_note(Record *record, const char *key, const char *title, const char *text)
{
    record_text(record, key, title, text);
    record->fields[record->count - 1].type = FIELD_NOTE;
}

const char *record_keep(Record *record, const char *text)
{
    text_copy(record->kept, sizeof record->kept, text);
    return record->kept;
}

const char *record_cell(const Field *field, Label *scratch)
{
    if (field->type != FIELD_NUMBER || !isfinite(field->number))
        return field->text;
    *scratch = label_format(
        "%.*f", field->key ? MIN_OF(field->decimals, MOST_DECIMALS_FOR_PEOPLE) : field->decimals,
        field->number);
    return scratch->text;
}

void record_write_row(const Record *record, TableStyle style, TextTable *table)
{
    const char *note = NULL;
    Label scratch;

    for (const Field *field = record->fields; field < record->fields + record->count; field++) {
        if (field->type == FIELD_NOTE && style != TABLE_MARKDOWN)
            note = field->text;
        else if (field->title)
            text_table_cell(table, field->title, "%s", text_or(record_cell(field, &scratch), "-"));
    }
    text_table_end_row(table, note);
}

void record_write_members(const Record *record, JsonWriter *json)
{
    for (const Field *field = record->fields; field < record->fields + record->count; field++) {
        if (!field->key)
            continue;
        if (field->type == FIELD_NUMBER)
            json_put_fixed(json, field->key, field->number, field->decimals);
        else if (field->type == FIELD_BOOL)
            json_put_bool(json, field->key, field->number != 0);
        else
            json_put_text(json, field->key, field->text);
    }
    if (record->write_nested)
        record->write_nested(json, record->item);
}

void record_write_json(const Record *record, const char *name, JsonWriter *json)
{
    json_open_object(json, name);
    record_write_members(record, json);
    json_close(json);
}

CsvOrder record_write_csv_header(const Record *record, const char *released, Buf *out)
{
    bool placed[RECORD_MAX_FIELDS] = {false};
    CsvOrder order = {0};

    for (const char *name = released; *name; name += *name == ',') {
        const size_t length = strcspn(name, ",");

        for (uint8_t i = 0; i < record->count; i++) {
            const char *key = record->fields[i].key;
            if (key && strlen(key) == length && strncmp(key, name, length) == 0) {
                order.fields[order.count++] = i;
                placed[i] = true;
            }
        }
        name += length;
    }
    for (uint8_t i = 0; i < record->count; i++)
        if (record->fields[i].key && !placed[i])
            order.fields[order.count++] = i;
    for (size_t i = 0; i < order.count; i++)
        buf_printf(out, "%s%c", record->fields[order.fields[i]].key,
                   i + 1 < order.count ? ',' : '\n');
    return order;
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

void record_write_csv(const Record *record, const CsvOrder *order, Buf *out)
{
    for (size_t i = 0; i < order->count; i++) {
        const Field *field = &record->fields[order->fields[i]];

        if (field->type == FIELD_NUMBER && isfinite(field->number))
            buf_printf(out, "%.*f", field->decimals, field->number);
        else
            add_csv_text(out, field->text);
        buf_add_char(out, i + 1 < order->count ? ',' : '\n');
    }
}
