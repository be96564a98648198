#include <inttypes.h>
#include <math.h>

#include "aggregator/render/document.h"
#include "aggregator/render/timeline_columns.h"
#include "aggregator/render/words.h"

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
    record_text(record, "from", "From", from->name.text);
    record_text(record, "to", "To", to->name.text);
    record_text(record, "change", "Change", change_name(cell->change));
    record_text(record, "evidence", NULL, evidence_name(cell->evidence));
    record_printf(record, NULL, "Evidence", "%s%s", evidence_name(cell->evidence),
                  words_doubts(cell).text);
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
    record_bool(record, "beta", cell->beta);
    record_bool(record, "like_for_like", cell->like_for_like);
    record_bool(record, "drift", cell->drift);
}

static void broken_columns(Record *record, const void *item)
{
    columns_of_broken_step(record, *(const Step *const *)item);
}

static void put_moves(JsonWriter *json, const Moves *moves)
{
    json_put_fixed(json, "median", moves->median, SHARE_DECIMALS);
    json_put_fixed(json, "p95", moves->p95, SHARE_DECIMALS);
    json_put_fixed(json, "over_margin", moves->over_margin, SHARE_DECIMALS);
}

static JsonWriter open_json(const Report *report, const RerunSpread *spread)
{
    JsonWriter json = document_open_json(report, "anefleet.compare/1");

    json_put_number(&json, "margin", SIDES_MARGIN);
    json_open_object(&json, "rerun_spread");
    json_put_uint(&json, "reruns", spread->reruns);
    put_moves(&json, &spread->ratio);
    json_open_object(&json, "times");
    put_moves(&json, &spread->times);
    json_close(&json);
    json_close(&json);
    return json;
}

static void write_spread(const Report *report, const RerunSpread *spread)
{
    const Moves *ratio = &spread->ratio, *times = &spread->times;
    Words words = {""};

    if (spread->reruns == 0)
        words_add(&words,
                  "No machine has run twice on one build, so the margin of %.0f%% is unchecked.",
                  100 * SIDES_MARGIN);
    else
        words_add(&words,
                  "Same-build reruns: %" PRIu32 ". The ratio moved by %.1f%% at the median and "
                  "%.1f%% at the 95th percentile; %.1f%% crossed the margin of %.0f%%.",
                  spread->reruns, 100 * ratio->median, 100 * ratio->p95, 100 * ratio->over_margin,
                  100 * SIDES_MARGIN);
    if (spread->reruns > 0 && !isnan(times->median))
        words_add(&words, " The times moved by %.1f%% and %.1f%%; %.1f%% crossed it.",
                  100 * times->median, 100 * times->p95, 100 * times->over_margin);
    document_line(report, words.text);
}

bool report_comparison(const Report *report, const Comparison *comparison, Error *err)
{
    const RecordList cells = {RECORD_LIST(comparison->cells, cell_columns)};
    const RecordList broken = {RECORD_LIST(comparison->broken, broken_columns)};
    RerunSpread spread;

    if (report->format == FORMAT_CSV) {
        document_csv(report, &cells, &(Cell){0}, RELEASED_CSV);
        return true;
    }
    if (!spread_measure(&spread, &report->table->fleet, &report->table->rows, err))
        return false;
    if (report->format == FORMAT_JSON) {
        JsonWriter json = open_json(report, &spread);
        document_json_list(report, &json, "cells", &cells);
        document_json_list(report, &json, "failures", &broken);
        json_close(&json);
        return true;
    }
    document_title(report, "What macOS updates changed");
    if (cells.count > 0)
        document_line(report, "Agree counts the machines that ran both, and those of them that "
                              "show the same change.");
    else
        document_empty(report, "No chip has like runs on both sides of an update.");
    document_list(report, &cells, NULL);
    write_spread(report, &spread);
    document_list(report, &broken, "Where every run failed, so that nothing can be compared");
    return true;
}
