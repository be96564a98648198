#include "aggregator/render/columns.h"
#include "aggregator/render/document.h"

#define RELEASED_CSV                                                                               \
    "chip,cout,cin_off,cin_on,kind,route,dialect,protocol,scheduled,os_version,os_build,source,"   \
    "machines,runs,off_us,on_us,off_gbps,on_gbps,ratio,low,high,min,max,class,credit,simulated"

/* The lists that the rows are shared out among. The CSV is the first. Wide pairs are apart because
 * the `check --table` of release 0.1.0 would take them for width 1. */
typedef struct {
    Topic topic;
    bool wide;
    const char *key, *heading; /* people do not see a list that has no heading */
} Section;

static const Section sections[] = {
    {TOPIC_PAIR, false, "rows", "Pairs (Cout x Cin; the control's size, then the probe's)"},
    {TOPIC_PAIR, true, "wide_rows", "Pairs on wide inputs, which are no part of a verdict"},
    {TOPIC_WINDOW, false, "windows", "Depth and width of the notch"},
    {TOPIC_POINT, false, "sweep", NULL},
    {TOPIC_FIX, false, "fixes", "Workarounds"},
    {TOPIC_ENERGY, false, "energy", "Energy above idle (experimental)"},
    {TOPIC_REFUSED, false, "refused", "Variants that the compiler refused"},
};

static bool is_in_section(const void *item, const void *context)
{
    const Row *row = item;
    const Section *section = context;
    const bool wide =
        row->experiment.topic == TOPIC_PAIR && row->experiment.on.width > LATTICE_MAX_WIDTH;

    return row->experiment.topic == section->topic && wide == section->wide && !row->hidden;
}

static RecordList rows_of(const Table *table, const Section *section)
{
    return (RecordList){RECORD_LIST(table->rows, columns_of_row), is_in_section, section};
}

static void write_json(const Table *table, Buf *out)
{
    JsonWriter json = document_open_json(table, "anefleet.table/1", out);

    document_json_list(&json, "chips",
                       &(RecordList){RECORD_LIST(table->chips, columns_of_headline)});
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        const RecordList rows = rows_of(table, &sections[i]);
        document_json_list(&json, sections[i].key, &rows);
    }
    document_json_list(&json, "versions",
                       &(RecordList){RECORD_LIST(table->versions, columns_of_headline)});
    document_json_list(&json, "builds",
                       &(RecordList){RECORD_LIST(table->builds, columns_of_build)});
    document_json_list(&json, "set_aside",
                       &(RecordList){RECORD_LIST(table->set_aside, columns_of_note)});
    document_json_list(&json, "notes", &(RecordList){RECORD_LIST(table->notes, columns_of_note)});
    json_close(&json);
}

static void write_for_people(const Table *table, Format format, Buf *out)
{
    document_title(table, "The ANE notch, by chip", format, out);
    document_paragraph(table->chips.count > 0
                           ? "The ratio is the time of a layer on the notch over "
                             "that of one just beside it."
                           : "There are no results to show.",
                       format, out);
    document_list(&(RecordList){RECORD_LIST(table->chips, columns_of_headline)}, NULL, format, out);
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        const RecordList rows = rows_of(table, &sections[i]);
        if (sections[i].heading)
            document_list(&rows, sections[i].heading, format, out);
    }
    document_list(&(RecordList){RECORD_LIST(table->set_aside, columns_of_note)}, "Set aside",
                  format, out);
    document_list(&(RecordList){RECORD_LIST(table->notes, columns_of_note)}, "Used, with a note",
                  format, out);
    if (table->credits.count > 0)
        document_heading("Who measured the published figures", format, out);
    for (size_t i = 0; i < table->credits.count; i++)
        document_paragraph(table->credits.items[i], format, out);
}

void report_table(const Table *table, Format format, Buf *out)
{
    const RecordList pairs = rows_of(table, &sections[0]);

    if (format == FORMAT_JSON)
        write_json(table, out);
    else if (format == FORMAT_CSV)
        document_csv(table, &pairs, &(Row){.host = &(Platform){.chip = ""}}, RELEASED_CSV, out);
    else
        write_for_people(table, format, out);
}
