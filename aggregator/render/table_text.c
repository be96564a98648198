#include <inttypes.h>

#include "aggregator/render/columns.h"
#include "aggregator/render/table_json.h"
#include "common/verdict/fix.h"

#define ROW_TITLES "|macOS|Method|Source|>Machines|>Runs"

static void write_chips(const Table *table, Format format, Buf *out)
{
    TextTable grid =
        text_table_new("Chip|>Cores|Class|>Ratio|>Range|>Machines|Source|macOS|Disputed by");

    for (size_t i = 0; i < table->chips.count; i++) {
        const Headline *headline = &table->chips.items[i];
        const Verdict *verdict = &headline->verdict, *other = &headline->other;
        text_table_text(&grid, headline->chip);
        text_table_fixed(&grid, headline->ane_cores, 0);
        text_table_text(&grid, verdict_class_name(verdict_class(verdict->ratio)));
        text_table_fixed(&grid, verdict->ratio, 2);
        text_table_range(&grid, verdict->ratio_min, verdict->ratio_max);
        text_table_fixed(&grid, verdict->machines, 0);
        text_table_text(&grid, source_name(verdict->source));
        text_table_text(&grid, verdict->os_version);
        if (headline->disputed)
            text_table_printf(&grid, "%s: %.2f, %s", source_name(other->source), other->ratio,
                              verdict_class_label(verdict_class(other->ratio)));
        else
            text_table_text(&grid, NULL);
    }
    text_table_finish(&grid, NULL, format, out);
}

static void pair_cells(TextTable *grid, const Row *row)
{
    cell_pair(grid, &row->experiment);
    text_table_fixed(grid, row->figures.off / NS_PER_US, US_DECIMALS);
    text_table_fixed(grid, row->off_gbps, GBPS_DECIMALS);
    text_table_fixed(grid, row->figures.on / NS_PER_US, US_DECIMALS);
    text_table_fixed(grid, row->on_gbps, GBPS_DECIMALS);
    text_table_fixed(grid, row->figures.ratio, 2);
    text_table_text(grid, verdict_class_name(verdict_class(row->figures.ratio)));
}

static void probe_cell(TextTable *grid, const Row *row)
{
    text_table_printf(grid, "%" PRIu32 "x%" PRIu32, row->experiment.cout, row->experiment.cin_on);
}

static void window_cells(TextTable *grid, const Row *row)
{
    cell_pair(grid, &row->experiment);
    text_table_fixed(grid, row->figures.ratio, 2);
    text_table_fixed(grid, row->figures.off, 0);
}

static void fix_cells(TextTable *grid, const Row *row)
{
    probe_cell(grid, row);
    if (row->experiment.kind == KIND_FP16)
        text_table_printf(grid, "pad to %" PRIu32, row->experiment.cin_off);
    else
        text_table_text(grid, fix_name((Kind)row->experiment.kind));
    text_table_fixed(grid, row->figures.ratio, 2);
    text_table_range(grid, row->figures.low, row->figures.high);
    text_table_text(grid, fix_works(row->figures.ratio) ? "works" : "no gain");
}

static void arm_cells(TextTable *grid, const Row *row)
{
    probe_cell(grid, row);
    text_table_text(grid, kind_name((Kind)row->experiment.kind));
}

static void energy_cells(TextTable *grid, const Row *row)
{
    arm_cells(grid, row);
    text_table_fixed(grid, row->figures.on * 1e3, 3);
    text_table_fixed(grid, row->figures.ratio, 2);
}

static const struct {
    Topic topic;
    const char *heading, *titles;
    void (*cells)(TextTable *grid, const Row *row);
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
    TextTable grid = text_table_new(sections[section].titles);

    for (size_t i = 0; i < table->rows.count; i++) {
        const Row *row = &table->rows.items[i];
        if (row->experiment.topic != sections[section].topic || row->hidden)
            continue;
        text_table_text(&grid, row->host->chip);
        sections[section].cells(&grid, row);
        cell_os(&grid, &row->host->os);
        cell_method(&grid, &row->experiment);
        text_table_text(&grid, source_name(row->source));
        text_table_fixed(&grid, row->machines, 0);
        text_table_fixed(&grid, row->runs, 0);
    }
    text_table_finish(&grid, sections[section].heading, format, out);
}

static void write_asides(const InputNotes *asides, const char *heading, Format format, Buf *out)
{
    enum { SHORT_ID = 16 };
    TextTable grid = text_table_new("Input|Reason|Detail");

    for (size_t i = 0; i < asides->count; i++) {
        const InputNote *aside = &asides->items[i];
        text_table_printf(&grid, "%.*s", SHORT_ID, id_format(&aside->input->id).text);
        text_table_text(&grid, aside->reason);
        text_table_text(&grid, aside->detail);
    }
    text_table_finish(&grid, heading, format, out);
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
            text_table_heading("Who measured the published figures", format, out);
        text_table_paragraph(credit, format, out);
    }
    interner_free(&seen);
}

void report_table(const Table *table, Format format, Buf *out)
{
    if (format == FORMAT_JSON || format == FORMAT_CSV) {
        (format == FORMAT_JSON ? table_json_json : table_json_csv)(table, out);
        return;
    }
    text_table_title(table, "The ANE notch, by chip", format, out);
    text_table_paragraph(table->chips.count > 0
                             ? "The ratio is the time of a layer on the notch over "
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
