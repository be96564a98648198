#include "aggregator/render/document.h"
#include "aggregator/render/timeline_columns.h"

#define RELEASED_CSV                                                                               \
    "chip,cout,cin_off,cin_on,kind,route,dialect,protocol,scheduled,os_version,os_build,source,"   \
    "machines,runs,off_us,on_us,off_gbps,on_gbps,ratio,low,high,min,max,class,credit,simulated"

/* The lists that the rows are shared out among. The CSV is the first. Wide pairs are apart because
 * the `check --table` of release 0.1.0 would take them for width 1. */
typedef struct {
    Topic topic;
    enum { ORDINARY, WIDE, SPLIT } sort;
    const char *key, *heading; /* people do not see a list that has no heading */
} Section;

static const Section sections[] = {
    {TOPIC_PAIR, ORDINARY, "rows", "Pairs (Cout x Cin; the control's size, then the probe's)"},
    {TOPIC_PAIR, SPLIT, "split_rows", "Pairs that are split: the middle ratios are opposed"},
    {TOPIC_PAIR, WIDE, "wide_rows", "Pairs on wide inputs, which are no part of a verdict"},
    {TOPIC_WINDOW, ORDINARY, "windows", "Depth and width of the notch"},
    {TOPIC_POINT, ORDINARY, "sweep", NULL},
    {TOPIC_FIX, ORDINARY, "fixes", "Workarounds"},
    {TOPIC_ENERGY, ORDINARY, "energy", "Energy above idle (experimental)"},
    {TOPIC_REFUSED, ORDINARY, "refused", "Variants that the compiler refused"},
};

static bool is_in_section(const void *item, const void *context)
{
    const Row *row = item;
    const Section *section = context;
    const bool wide =
        row->experiment.topic == TOPIC_PAIR && row->experiment.on.width > LATTICE_MAX_WIDTH;

    return row->experiment.topic == section->topic && !row->hidden &&
           section->sort == (row_is_split(row) ? SPLIT
                             : wide            ? WIDE
                                               : ORDINARY);
}

static RecordList rows_of(const Table *table, const Section *section)
{
    return (RecordList){RECORD_LIST(table->rows, columns_of_row), is_in_section, section};
}

static bool is_release(const void *item, const void *context)
{
    const Step *step = item;

    (void)context;
    return step->os.version[0] && !macos_is_beta(&step->os);
}

static bool is_beta(const void *item, const void *context)
{
    (void)context;
    return macos_is_beta(&((const Step *)item)->os);
}

static void write_json(const Report *report)
{
    const Table *table = report->table;
    const struct {
        const char *key;
        RecordList list;
    } others[] = {
        {"versions", {RECORD_LIST(table->steps, columns_of_step), is_release}},
        {"betas", {RECORD_LIST(table->steps, columns_of_step), is_beta}},
        {"builds", {RECORD_LIST(table->builds, columns_of_build)}},
        {"set_aside", {RECORD_LIST(table->set_aside, columns_of_note)}},
        {"notes", {RECORD_LIST(table->notes, columns_of_note)}},
    };
    JsonWriter json = document_open_json(report, "anefleet.table/1");

    document_json_list(report, &json, "chips",
                       &(RecordList){RECORD_LIST(table->chips, columns_of_chip)});
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        const RecordList rows = rows_of(table, &sections[i]);
        document_json_list(report, &json, sections[i].key, &rows);
    }
    for (size_t i = 0; i < COUNT_OF(others); i++)
        document_json_list(report, &json, others[i].key, &others[i].list);
    json_close(&json);
}

static bool is_credited(const Report *report, const char *credit)
{
    const Rows *rows = &report->table->rows;

    for (size_t i = 0; report->only && i < rows->count; i++)
        if (rows->items[i].credit == credit &&
            filter_admits(report->only, rows->items[i].host->chip, NULL))
            return true;
    return !report->only;
}

static void write_credits(const Report *report)
{
    size_t shown = 0;

    for (size_t i = 0; i < report->table->credits.count; i++) {
        if (!is_credited(report, report->table->credits.items[i]))
            continue;
        if (shown++ == 0)
            document_heading(report, "Who measured the published figures");
        document_line(report, report->table->credits.items[i]);
    }
}

static void write_for_people(const Report *report)
{
    const Table *table = report->table;
    const RecordList chips = {RECORD_LIST(table->chips, columns_of_chip)};

    document_title(report, "The ANE notch, by chip");
    document_line(report, document_has_any(report, &chips)
                              ? "The ratio is the time of a layer on the notch over "
                                "that of one just beside it."
                              : "There are no results to show.");
    document_list(report, &chips, NULL);
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        const RecordList rows = rows_of(table, &sections[i]);
        if (sections[i].heading)
            document_list(report, &rows, sections[i].heading);
    }
    document_list(report, &(RecordList){RECORD_LIST(table->set_aside, columns_of_note)},
                  "Set aside");
    document_list(report, &(RecordList){RECORD_LIST(table->notes, columns_of_note)},
                  "Used, with a note");
    write_credits(report);
}

void report_table(const Report *report)
{
    const RecordList pairs = rows_of(report->table, &sections[0]);

    if (report->format == FORMAT_JSON)
        write_json(report);
    else if (report->format == FORMAT_CSV)
        document_csv(report, &pairs, &(Row){.host = &(Platform){.chip = ""}}, RELEASED_CSV);
    else
        write_for_people(report);
}
