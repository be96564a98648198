#include "aggregator/render/document.h"

void document_title(const Table *table, const char *text, Format format, Buf *out)
{
    const char *strong = format == FORMAT_MARKDOWN ? "**" : "";

    buf_printf(out, "%s%s\n", format == FORMAT_MARKDOWN ? "# " : "", text);
    if (table->fleet.simulated)
        buf_printf(out, "\n%s%s%s\n", strong, REPORT_SIMULATED, strong);
}

void document_heading(const char *text, Format format, Buf *out)
{
    buf_printf(out, "\n%s%s\n", format == FORMAT_MARKDOWN ? "## " : "== ", text);
}

void document_paragraph(const char *text, Format format, Buf *out)
{
    buf_add_char(out, '\n');
    (format == FORMAT_MARKDOWN ? text_table_add_markdown : buf_add_printable)(out, text);
    buf_add_char(out, '\n');
}

void document_table(TextTable *grid, const char *heading, Format format, Buf *out)
{
    if (grid->row_count > 0 && heading)
        document_heading(heading, format, out);
    if (grid->row_count > 0)
        buf_add_char(out, '\n');
    text_table_finish(grid, format == FORMAT_MARKDOWN ? TABLE_MARKDOWN : TABLE_PLAIN, out);
}

/* Fills the record, unless the list leaves that item out. */
static bool read_item(const RecordList *list, size_t index, Record *record)
{
    const void *item = (const char *)list->items + index * list->item_size;

    if (list->includes && !list->includes(item, list->context))
        return false;
    record->count = 0;
    list->columns(record, item);
    return true;
}

void document_list(const RecordList *list, const char *heading, Format format, Buf *out)
{
    TextTable grid = text_table_new(out);
    Record record;

    for (size_t i = 0; i < list->count; i++)
        if (read_item(list, i, &record))
            record_write_row(&record, &grid);
    document_table(&grid, heading, format, out);
}

JsonWriter document_open_json(const Table *table, const char *schema, Buf *out)
{
    JsonWriter json = json_writer(out, 2);

    json_open_object(&json, NULL);
    json_put_text(&json, "schema", schema);
    json_put_bool(&json, "simulated", table->fleet.simulated);
    return json;
}

void document_json_list(JsonWriter *json, const char *name, const RecordList *list)
{
    Record record;

    json_open_array(json, name);
    for (size_t i = 0; i < list->count; i++)
        if (read_item(list, i, &record))
            record_write_json(&record, json);
    json_close(json);
}

void document_csv(const Table *table, const RecordList *list, const void *blank,
                  const char *released, Buf *out)
{
    Record record = {.count = 0};

    list->columns(&record, blank);
    record_bool(&record, "simulated", false);
    const CsvOrder order = record_write_csv_header(&record, released, out);
    for (size_t i = 0; i < list->count; i++) {
        if (!read_item(list, i, &record))
            continue;
        record_bool(&record, "simulated", table->fleet.simulated);
        record_write_csv(&record, &order, out);
    }
}
