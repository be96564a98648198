#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "aggregator/render/columns.h"

enum { SHARE_DECIMALS = 4 };

static void cell_fields(Record *record, const void *item)
{
    const Cell *cell = item;

    record_text(record, "chip", cell->chip);
    fields_experiment(record, &cell->experiment);
    record_text(record, "from", cell->from.name);
    record_text(record, "to", cell->to.name);
    record_text(record, "change", change_name(cell->change));
    record_text(record, "evidence", evidence_name(cell->evidence));
    record_uint(record, "paired_machines", cell->paired);
    record_uint(record, "agreeing_machines", cell->agreeing);
    record_uint(record, "more_machines_needed", cell->more_needed);
    record_text(record, "source", source_name(cell->source));
    for (int end = 0; end < 2; end++) {
        static const char *const names[][6] = {
            {"from_off_us", "from_on_us", "from_floor_us", "from_ratio", "from_class",
             "from_machines"},
            {"to_off_us", "to_on_us", "to_floor_us", "to_ratio", "to_class", "to_machines"},
        };
        const Side *side = end ? &cell->to : &cell->from;
        record_fixed(record, names[end][0], side->off_ns / NS_PER_US, US_DECIMALS);
        record_fixed(record, names[end][1], side->on_ns / NS_PER_US, US_DECIMALS);
        record_fixed(record, names[end][2], side->floor_ns / NS_PER_US, US_DECIMALS);
        record_fixed(record, names[end][3], side->ratio, RATIO_DECIMALS);
        record_text(record, names[end][4], verdict_class_name(verdict_class(side->ratio)));
        record_uint(record, names[end][5], side->machines);
    }
}

static void write_json(const Table *table, const Comparison *comparison, const RecordList *cells,
                       Buf *out)
{
    JsonWriter json = fields_open_report(table, "anefleet.compare/1", out);

    json_put_number(&json, "margin", COMPARE_MARGIN);
    json_open_object(&json, "rerun_spread");
    json_put_uint(&json, "reruns", comparison->spread.reruns);
    json_put_fixed(&json, "median", comparison->spread.median, SHARE_DECIMALS);
    json_put_fixed(&json, "p95", comparison->spread.p95, SHARE_DECIMALS);
    json_put_fixed(&json, "over_margin", comparison->spread.over_margin, SHARE_DECIMALS);
    json_close(&json);
    fields_json_list(&json, "cells", cells);
    json_close(&json);
}

static void move_cell(TextTable *grid, double from, double to, int decimals)
{
    if (isnan(from) || isnan(to))
        text_table_text(grid, NULL);
    else
        text_table_printf(grid, "%.*f → %.*f", decimals, from, decimals, to);
}

static void write_cells(const Comparison *comparison, Format format, Buf *out)
{
    TextTable grid =
        text_table_new("Chip|Pair|From|To|Change|Evidence|>Agree|>Control µs|>Probe µs|"
                       ">Ratio|>Floor µs|Method|Source");

    for (size_t i = 0; i < comparison->cells.count; i++) {
        const Cell *cell = &comparison->cells.items[i];
        text_table_text(&grid, cell->chip);
        cell_pair(&grid, &cell->experiment);
        text_table_text(&grid, cell->from.name);
        text_table_text(&grid, cell->to.name);
        text_table_text(&grid, change_name(cell->change));
        if (cell->more_needed > 0)
            text_table_printf(&grid, "%s, needs %" PRIu32 " more", evidence_name(cell->evidence),
                              cell->more_needed);
        else
            text_table_text(&grid, evidence_name(cell->evidence));
        text_table_printf(&grid, "%" PRIu32 "/%" PRIu32, cell->agreeing, cell->paired);
        move_cell(&grid, cell->from.off_ns / NS_PER_US, cell->to.off_ns / NS_PER_US, 0);
        move_cell(&grid, cell->from.on_ns / NS_PER_US, cell->to.on_ns / NS_PER_US, 0);
        move_cell(&grid, cell->from.ratio, cell->to.ratio, 2);
        move_cell(&grid, cell->from.floor_ns / NS_PER_US, cell->to.floor_ns / NS_PER_US, 0);
        cell_method(&grid, &cell->experiment);
        text_table_text(&grid, source_name(cell->source));
    }
    text_table_finish(&grid, NULL, format, out);
}

static void write_spread(const RerunSpread *spread, Format format, Buf *out)
{
    char text[256];

    if (spread->reruns == 0)
        snprintf(text, sizeof text,
                 "No machine has run twice on one build, so the margin of %.0f%% is unchecked.",
                 100 * COMPARE_MARGIN);
    else
        snprintf(text, sizeof text,
                 "Same-build reruns: %" PRIu32
                 ". The ratio moved by %.1f%% at the median and %.1f%% "
                 "at the 95th percentile; %.1f%% crossed the margin of %.0f%%.",
                 spread->reruns, 100 * spread->median, 100 * spread->p95, 100 * spread->over_margin,
                 100 * COMPARE_MARGIN);
    text_table_paragraph(text, format, out);
}

void report_comparison(const Table *table, const Comparison *comparison, Format format, Buf *out)
{
    const RecordList cells = {RECORD_LIST(comparison->cells, cell_fields), .blank = &(Cell){0}};

    if (format == FORMAT_JSON) {
        write_json(table, comparison, &cells, out);
    } else if (format == FORMAT_CSV) {
        fields_csv_list(table, &cells, out);
    } else {
        text_table_title(table, "What macOS updates changed", format, out);
        text_table_paragraph(cells.count > 0
                                 ? "Agree counts the machines that ran both, and those of "
                                   "them that show the same change."
                                 : "No chip has like runs on both sides of an update.",
                             format, out);
        write_cells(comparison, format, out);
        write_spread(&comparison->spread, format, out);
    }
}
