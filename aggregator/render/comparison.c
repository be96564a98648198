#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "aggregator/render/columns.h"
#include "aggregator/render/document.h"
#include "aggregator/render/report.h"

#define RELEASED_CSV                                                                               \
    "chip,cout,cin_off,cin_on,kind,route,dialect,protocol,scheduled,from,to,change,evidence,"      \
    "paired_machines,agreeing_machines,more_machines_needed,source,from_off_us,from_on_us,"        \
    "from_floor_us,from_ratio,from_class,from_machines,to_off_us,to_on_us,to_floor_us,to_ratio,"   \
    "to_class,to_machines,simulated"

enum { SHARE_DECIMALS = 4 };

/* A figure on both sides: two columns for programs, and one for people. */
static void move_columns(Record *record, const char *from_key, const char *to_key,
                         const char *title, double from, double to, int decimals)
{
    record_number(record, from_key, NULL, from, decimals);
    record_number(record, to_key, NULL, to, decimals);
    if (isnan(from) || isnan(to))
        record_text(record, NULL, title, NULL);
    else
        record_printf(record, NULL, title, "%.*f → %.*f", decimals - 1, from, decimals - 1, to);
}

static void cell_columns(Record *record, const void *item)
{
    const Cell *cell = item;
    const Side *from = &cell->from, *to = &cell->to;

    record_text(record, "chip", "Chip", cell->chip);
    columns_arms(record, &cell->experiment, "Pair");
    record_text(record, "from", "From", from->name);
    record_text(record, "to", "To", to->name);
    record_text(record, "change", "Change", change_name(cell->change));
    record_text(record, "evidence", NULL, evidence_name(cell->evidence));
    record_printf(record, NULL, "Evidence", "%s%s", evidence_name(cell->evidence),
                  cell->more_needed > 0
                      ? label_format(", needs %" PRIu32 " more", cell->more_needed).text
                      : "");
    record_number(record, "paired_machines", NULL, cell->paired, 0);
    record_number(record, "agreeing_machines", NULL, cell->agreeing, 0);
    record_number(record, "more_machines_needed", NULL, cell->more_needed, 0);
    record_printf(record, NULL, ">Agree", "%" PRIu32 "/%" PRIu32, cell->agreeing, cell->paired);
    move_columns(record, "from_off_us", "to_off_us", ">Control µs", from->off_ns / NS_PER_US,
                 to->off_ns / NS_PER_US, US_DECIMALS);
    move_columns(record, "from_on_us", "to_on_us", ">Probe µs", from->on_ns / NS_PER_US,
                 to->on_ns / NS_PER_US, US_DECIMALS);
    move_columns(record, "from_ratio", "to_ratio", ">Ratio", from->ratio, to->ratio,
                 RATIO_DECIMALS);
    move_columns(record, "from_floor_us", "to_floor_us", ">Floor µs", from->floor_ns / NS_PER_US,
                 to->floor_ns / NS_PER_US, US_DECIMALS);
    record_text(record, "from_class", NULL, verdict_class_name(verdict_class(from->ratio)));
    record_text(record, "to_class", NULL, verdict_class_name(verdict_class(to->ratio)));
    record_number(record, "from_machines", NULL, from->machines, 0);
    record_number(record, "to_machines", NULL, to->machines, 0);
    columns_method(record, &cell->experiment);
    record_text(record, "source", "Source", source_name(cell->source));
}

static void write_json(const Table *table, const Comparison *comparison, const RecordList *cells,
                       Buf *out)
{
    JsonWriter json = document_open_json(table, "anefleet.compare/1", out);

    json_put_number(&json, "margin", COMPARE_MARGIN);
    json_open_object(&json, "rerun_spread");
    json_put_uint(&json, "reruns", comparison->spread.reruns);
    json_put_fixed(&json, "median", comparison->spread.median, SHARE_DECIMALS);
    json_put_fixed(&json, "p95", comparison->spread.p95, SHARE_DECIMALS);
    json_put_fixed(&json, "over_margin", comparison->spread.over_margin, SHARE_DECIMALS);
    json_close(&json);
    document_json_list(&json, "cells", cells);
    json_close(&json);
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
    document_paragraph(text, format, out);
}

void report_comparison(const Table *table, const Comparison *comparison, Format format, Buf *out)
{
    const RecordList cells = {RECORD_LIST(comparison->cells, cell_columns)};

    if (format == FORMAT_JSON) {
        write_json(table, comparison, &cells, out);
    } else if (format == FORMAT_CSV) {
        document_csv(table, &cells, &(Cell){0}, RELEASED_CSV, out);
    } else {
        document_title(table, "What macOS updates changed", format, out);
        document_paragraph(cells.count > 0
                               ? "Agree counts the machines that ran both, and those of "
                                 "them that show the same change."
                               : "No chip has like runs on both sides of an update.",
                           format, out);
        document_list(&cells, NULL, format, out);
        write_spread(&comparison->spread, format, out);
    }
}
