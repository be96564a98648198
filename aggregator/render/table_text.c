#include <inttypes.h>

#include "aggregator/render/columns.h"
#include "aggregator/render/table_json.h"
#include "common/verdict/sweep.h"

#define ROW_TITLES "|macOS|Method|Source|>Machines|>Runs"

static void write_chips(const Table *table, Format format, Buf *out)
{
    Sheet sheet = sheet_new("Chip|>Cores|Class|>Ratio|>Range|>Machines|Source|macOS|Disputed by");

    for (size_t i = 0; i < table->chips.count; i++) {
        const Headline *headline = &table->chips.items[i];
        const Verdict *verdict = &headline->verdict, *other = &headline->other;
        sheet_text(&sheet, headline->chip);
        sheet_fixed(&sheet, headline->ane_cores, 0);
        sheet_text(&sheet, verdict_class_name(verdict_class(verdict->ratio)));
        sheet_fixed(&sheet, verdict->ratio, 2);
        sheet_range(&sheet, verdict->ratio_min, verdict->ratio_max);
        sheet_fixed(&sheet, verdict->machines, 0);
        sheet_text(&sheet, source_name(verdict->source));
        sheet_text(&sheet, verdict->os_version);
        if (headline->disputed)
            sheet_printf(&sheet, "%s: %.2f, %s", source_name(other->source), other->ratio,
                         verdict_class_label(verdict_class(other->ratio)));
        else
            sheet_text(&sheet, NULL);
    }
    sheet_finish(&sheet, NULL, format, out);
}

static void pair_cells(Sheet *sheet, const Row *row)
{
    cell_pair(sheet, &row->experiment);
    sheet_fixed(sheet, row->figures.off / NS_PER_US, US_DECIMALS);
    sheet_fixed(sheet, row->off_gbps, GBPS_DECIMALS);
    sheet_fixed(sheet, row->figures.on / NS_PER_US, US_DECIMALS);
    sheet_fixed(sheet, row->on_gbps, GBPS_DECIMALS);
    sheet_fixed(sheet, row->figures.ratio, 2);
    sheet_text(sheet, verdict_class_name(verdict_class(row->figures.ratio)));
}

static void probe_cell(Sheet *sheet, const Row *row)
{
    sheet_printf(sheet, "%" PRIu32 "x%" PRIu32, row->experiment.cout, row->experiment.cin_on);
}

static void window_cells(Sheet *sheet, const Row *row)
{
    cell_pair(sheet, &row->experiment);
    sheet_fixed(sheet, row->figures.ratio, 2);
    sheet_fixed(sheet, row->figures.off, 0);
}

static void fix_cells(Sheet *sheet, const Row *row)
{
    probe_cell(sheet, row);
    if (row->experiment.kind == KIND_FP16)
        sheet_printf(sheet, "pad to %" PRIu32, row->experiment.cin_off);
    else
        sheet_text(sheet, remedy_name((Kind)row->experiment.kind));
    sheet_fixed(sheet, row->figures.ratio, 2);
    sheet_range(sheet, row->figures.low, row->figures.high);
    sheet_text(sheet, remedy_works(row->figures.ratio) ? "works" : "no gain");
}

static void arm_cells(Sheet *sheet, const Row *row)
{
    probe_cell(sheet, row);
    sheet_text(sheet, kind_name((Kind)row->experiment.kind));
}

static void energy_cells(Sheet *sheet, const Row *row)
{
    arm_cells(sheet, row);
    sheet_fixed(sheet, row->figures.on * 1e3, 3);
    sheet_fixed(sheet, row->figures.ratio, 2);
}

static const struct {
    Topic topic;
    const char *heading, *titles;
    void (*cells)(Sheet *sheet, const Row *row);
} sections[] = {
    {TOPIC_PAIR, "Pairs (Cout x control's Cin / probe's Cin)",
     "Chip|Pair|>Control µs|>GB/s|>Probe µs|>GB/s|>Ratio|Class" ROW_TITLES, pair_cells},
    {TOPIC_WINDOW, "Depth and width of the notch",
     "Chip|Pair|>Depth|>Lines to each side" ROW_TITLES, window_cells},
    {TOPIC_FIX, "Workarounds", "Chip|Probe|Fix|>Speed-up|>95% interval|Outcome" ROW_TITLES,
     fix_cells},
    {TOPIC_ENERGY, "Energy above idle (experimental)",
     "Chip|Shape|Kind|>mJ a call|>Over control" ROW_TITLES, energy_cells},
    {TOPIC_REFUSED, "Variants that the compiler refused", "Chip|Shape|Kind" ROW_TITLES, arm_cells},
};

static void write_section(const Table *table, size_t section, Format format, Buf *out)
{
    Sheet sheet = sheet_new(sections[section].titles);

    for (size_t i = 0; i < table->rows.count; i++) {
        const Row *row = &table->rows.items[i];
        if (row->experiment.topic != sections[section].topic || row->hidden)
            continue;
        sheet_text(&sheet, row->host->chip);
        sections[section].cells(&sheet, row);
        cell_os(&sheet, &row->host->os);
        cell_method(&sheet, &row->experiment);
        sheet_text(&sheet, source_name(row->source));
        sheet_fixed(&sheet, row->machines, 0);
        sheet_fixed(&sheet, row->runs, 0);
    }
    sheet_finish(&sheet, sections[section].heading, format, out);
}

static void write_asides(const Asides *asides, const char *heading, Format format, Buf *out)
{
    enum { SHORT_ID = 16 };
    Sheet sheet = sheet_new("Input|Reason|Detail");

    for (size_t i = 0; i < asides->count; i++) {
        const Aside *aside = &asides->items[i];
        sheet_printf(&sheet, "%.*s", SHORT_ID, id_format(&aside->input->id).text);
        sheet_text(&sheet, aside->reason);
        sheet_text(&sheet, aside->detail);
    }
    sheet_finish(&sheet, heading, format, out);
}

static void write_credits(const Table *table, Format format, Buf *out)
{
    Interner seen = {0};

    for (size_t i = 0; i < table->rows.count; i++) {
        const char *credit = table->rows.items[i].credit;
        const size_t before = seen.starts.count;
        if (credit && interner_add(&seen, &credit, sizeof credit) == INTERNER_NONE)
            out->state = BUF_NO_MEMORY;
        if (seen.starts.count == before)
            continue;
        if (before == 0)
            sheet_heading("Who measured the published figures", format, out);
        sheet_paragraph(credit, format, out);
    }
    interner_free(&seen);
}

void report_table(const Table *table, Format format, Buf *out)
{
    if (format == FORMAT_JSON || format == FORMAT_CSV) {
        (format == FORMAT_JSON ? table_data_json : table_data_csv)(table, out);
        return;
    }
    sheet_title(table, "The ANE notch, by chip", format, out);
    sheet_paragraph(table->chips.count > 0 ? "The ratio is the time of a layer on the notch over "
                                             "that of one just beside it."
                                           : "There are no results to show.",
                    format, out);
    write_chips(table, format, out);
    for (size_t section = 0; section < COUNT_OF(sections); section++)
        write_section(table, section, format, out);
    write_asides(&table->set_aside, "Set aside", format, out);
    write_asides(&table->notes, "Used, with a note", format, out);
    write_credits(table, format, out);
}
