#include "aggregator/render/columns.h"
#include "common/base/text.h"

static void want_fields(Record *record, const void *item)
{
    const Want *want = item;

    record_text(record, "chip", want->chip);
    record_text(record, "reason", want_reason_name(want->reason));
    record_text(record, "preset", want->preset);
    record_text(record, "from", want->from);
    record_text(record, "os_version", want->to);
    record_uint(record, "machines", want->machines);
    record_text(record, "detail", want->detail);
}

static void write_sheet(const Wanted *wanted, Format format, Buf *out)
{
    TextTable grid = text_table_new("Chip|macOS|Preset|>Machines|Reason|Why");

    for (size_t i = 0; i < wanted->count; i++) {
        const Want *want = &wanted->items[i];
        text_table_text(&grid, want->chip);
        text_table_printf(&grid, "%s%s%s", want->from, want->from[0] ? " → " : "",
                          text_or(want->to, "any"));
        text_table_text(&grid, want->preset);
        text_table_fixed(&grid, want->machines, 0);
        text_table_text(&grid, want_reason_name(want->reason));
        text_table_text(&grid, want->detail);
    }
    text_table_finish(&grid, NULL, format, out);
}

void report_wanted(const Table *table, const Wanted *wanted, Format format, Buf *out)
{
    const RecordList list = {RECORD_LIST(*wanted, want_fields), .blank = &(Want){0}};

    if (format == FORMAT_JSON) {
        JsonWriter json = fields_open_report(table, "anefleet.wanted/1", out);
        fields_json_list(&json, "wanted", &list);
        json_close(&json);
    } else if (format == FORMAT_CSV) {
        fields_csv_list(table, &list, out);
    } else {
        text_table_title(table, "Runs that would settle something", format, out);
        if (wanted->count == 0)
            text_table_paragraph("None is needed.", format, out);
        write_sheet(wanted, format, out);
    }
}
