#include "aggregator/render/document.h"
#include "aggregator/render/report.h"
#include "common/base/text.h"

#define RELEASED_CSV "chip,reason,preset,from,os_version,machines,detail,simulated"

static void want_columns(Record *record, const void *item)
{
    const Want *want = item;

    record_text(record, "chip", "Chip", want->chip);
    record_text(record, "from", NULL, want->from);
    record_text(record, "os_version", NULL, want->to);
    record_printf(record, NULL, "macOS", "%s%s%s", want->from, want->from[0] ? " → " : "",
                  text_or(want->to, "any"));
    record_text(record, "preset", "Preset", want->preset);
    record_number(record, "machines", ">Machines", want->machines, 0);
    record_text(record, "reason", "Reason", want_reason_name(want->reason));
    record_text(record, "detail", "Why", want->detail);
}

void report_wanted(const Table *table, const Wanted *wanted, Format format, Buf *out)
{
    const RecordList list = {RECORD_LIST(*wanted, want_columns)};

    if (format == FORMAT_JSON) {
        JsonWriter json = document_open_json(table, "anefleet.wanted/1", out);
        document_json_list(&json, "wanted", &list);
        json_close(&json);
    } else if (format == FORMAT_CSV) {
        document_csv(table, &list, &(Want){0}, RELEASED_CSV, out);
    } else {
        document_title(table, "Runs that would settle something", format, out);
        if (wanted->count == 0)
            document_paragraph("None is needed.", format, out);
        document_list(&list, NULL, format, out);
    }
}
