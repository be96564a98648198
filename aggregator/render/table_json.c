#include "aggregator/render/table_json.h"

#include "aggregator/render/columns.h"
#include "common/base/text.h"
#include "common/verdict/fix.h"

enum { JOULE_DECIMALS = 6 };

static const Platform NO_HOST;

static void verdict_fields(Record *record, const Verdict *verdict)
{
    record_text(record, "class", verdict_class_name(verdict_class(verdict->ratio)));
    record_fixed(record, "ratio", verdict->ratio, RATIO_DECIMALS);
    record_fixed(record, "ratio_min", verdict->ratio_min, RATIO_DECIMALS);
    record_fixed(record, "ratio_max", verdict->ratio_max, RATIO_DECIMALS);
    record_text(record, "source", source_name(verdict->source));
    record_uint(record, "machines", verdict->machines);
}

static void headline_fields(Record *record, const void *item)
{
    const Headline *headline = item;

    record_text(record, "chip", headline->chip);
    record_uint(record, "ane_cores", headline->ane_cores);
    record_text(record, "os_version", text_or(headline->os_version, headline->verdict.os_version));
    verdict_fields(record, &headline->verdict);
    record_bool(record, "disputed", headline->disputed);
    if (!headline->disputed) {
        json_put_null(record->json, "other");
        return;
    }
    json_open_object(record->json, "other");
    verdict_fields(record, &headline->other);
    json_close(record->json);
}

static void row_fields(Record *record, const Row *row)
{
    record_text(record, "chip", row->host->chip);
    fields_experiment(record, &row->experiment);
    fields_os(record, &row->host->os);
    record_text(record, "source", source_name(row->source));
    record_uint(record, "machines", row->machines);
    record_uint(record, "runs", row->runs);
}

static void interval_fields(Record *record, const Row *row)
{
    record_fixed(record, "low", row->figures.low, RATIO_DECIMALS);
    record_fixed(record, "high", row->figures.high, RATIO_DECIMALS);
    record_fixed(record, "min", row->ratio_min, RATIO_DECIMALS);
    record_fixed(record, "max", row->ratio_max, RATIO_DECIMALS);
}

static void pair_fields(Record *record, const void *item)
{
    const Row *row = item;

    row_fields(record, row);
    record_fixed(record, "off_us", row->figures.off / NS_PER_US, US_DECIMALS);
    record_fixed(record, "on_us", row->figures.on / NS_PER_US, US_DECIMALS);
    record_fixed(record, "off_gbps", row->off_gbps, GBPS_DECIMALS);
    record_fixed(record, "on_gbps", row->on_gbps, GBPS_DECIMALS);
    record_fixed(record, "ratio", row->figures.ratio, RATIO_DECIMALS);
    interval_fields(record, row);
    record_text(record, "class", verdict_class_name(verdict_class(row->figures.ratio)));
    record_text(record, "credit", row->credit);
}

static void fix_fields(Record *record, const void *item)
{
    const Row *row = item;

    row_fields(record, row);
    record_text(record, "fix", fix_name((Kind)row->experiment.kind));
    record_fixed(record, "probe_us", row->figures.on / NS_PER_US, US_DECIMALS);
    record_fixed(record, "fix_us", row->figures.off / NS_PER_US, US_DECIMALS);
    record_fixed(record, "speedup", row->figures.ratio, RATIO_DECIMALS);
    interval_fields(record, row);
    record_bool(record, "works", fix_works(row->figures.ratio));
}

static void window_fields(Record *record, const void *item)
{
    const Row *row = item;

    row_fields(record, row);
    record_fixed(record, "depth", row->figures.ratio, RATIO_DECIMALS);
    record_fixed(record, "width_lines", row->figures.off, 0);
}

static void point_fields(Record *record, const void *item)
{
    const Row *row = item;

    row_fields(record, row);
    record_fixed(record, "us", row->figures.on / NS_PER_US, US_DECIMALS);
    record_fixed(record, "slowdown", row->figures.ratio, RATIO_DECIMALS);
}

static void energy_fields(Record *record, const void *item)
{
    const Row *row = item;

    row_fields(record, row);
    record_fixed(record, "joules", row->figures.on, JOULE_DECIMALS);
    record_fixed(record, "control_joules", row->figures.off, JOULE_DECIMALS);
    record_fixed(record, "ratio", row->figures.ratio, RATIO_DECIMALS);
    interval_fields(record, row);
}

static void refused_fields(Record *record, const void *item)
{
    row_fields(record, item);
}

static void build_fields(Record *record, const void *item)
{
    const Build *build = item;

    record_text(record, "chip", build->host->chip);
    fields_os(record, &build->host->os);
    record_uint(record, "runs", build->runs);
    record_uint(record, "failed_runs", build->failed_runs);
    record_text(record, "anec", compiler_flag_name(build->anec));
    record_uint(record, "anec_flag_found", build->anec_machines[COMPILER_FLAG_FOUND]);
    record_uint(record, "anec_none_found", build->anec_machines[COMPILER_FLAG_NONE_FOUND]);
    record_uint(record, "anec_unknown", build->anec_machines[COMPILER_FLAG_UNKNOWN]);
    record_text(record, "anec_options", build->anec_text);
}

static void aside_fields(Record *record, const void *item)
{
    const InputNote *aside = item;

    record_text(record, "input", id_format(&aside->input->id).text);
    record_text(record, "reason", aside->reason);
    record_text(record, "detail", aside->detail);
}

static void write_topic(JsonWriter *json, const Table *table, const char *name, Topic topic,
                        FieldWriter *write)
{
    json_open_array(json, name);
    for (size_t i = 0; i < table->rows.count; i++) {
        const Row *row = &table->rows.items[i];
        if (row->experiment.topic != topic || row->hidden)
            continue;
        Record record = record_begin(RECORD_JSON, json);
        write(&record, row);
        record_end(&record);
    }
    json_close(json);
}

void table_json_json(const Table *table, Buf *out)
{
    JsonWriter json = fields_open_report(table, "anefleet.table/1", out);

    fields_json_list(&json, "chips", &(RecordList){RECORD_LIST(table->chips, headline_fields)});
    write_topic(&json, table, "rows", TOPIC_PAIR, pair_fields);
    fields_json_list(&json, "versions",
                     &(RecordList){RECORD_LIST(table->versions, headline_fields)});
    fields_json_list(&json, "builds", &(RecordList){RECORD_LIST(table->builds, build_fields)});
    write_topic(&json, table, "windows", TOPIC_WINDOW, window_fields);
    write_topic(&json, table, "sweep", TOPIC_POINT, point_fields);
    write_topic(&json, table, "fixes", TOPIC_FIX, fix_fields);
    write_topic(&json, table, "energy", TOPIC_ENERGY, energy_fields);
    write_topic(&json, table, "refused", TOPIC_REFUSED, refused_fields);
    fields_json_list(&json, "set_aside",
                     &(RecordList){RECORD_LIST(table->set_aside, aside_fields)});
    fields_json_list(&json, "notes", &(RecordList){RECORD_LIST(table->notes, aside_fields)});
    json_close(&json);
}

static bool is_shown_pair(const void *item)
{
    const Row *row = item;
    return row->experiment.topic == TOPIC_PAIR && !row->hidden;
}

void table_json_csv(const Table *table, Buf *out)
{
    const RecordList list = {RECORD_LIST(table->rows, pair_fields), .includes = is_shown_pair,
                             .blank = &(Row){.host = &NO_HOST}};
    fields_csv_list(table, &list, out);
}

typedef struct {
    const Build *build;
    const Verdict *verdict;
} BuildLine;

static void build_line_fields(Record *record, const void *item)
{
    const BuildLine *line = item;

    build_fields(record, line->build);
    verdict_fields(record, line->verdict ? line->verdict : &TABLE_NO_VERDICT);
}

void table_json_by_os_csv(const Table *table, Buf *out)
{
    VEC(BuildLine) lines = {0};

    for (size_t i = 0; i < table->builds.count; i++) {
        const Platform *host = table->builds.items[i].host;
        const Headline *headline = table_find_version(table, host->chip, host->os.version);
        const BuildLine line = {&table->builds.items[i], headline ? &headline->verdict : NULL};
        if (!vec_append(&lines, line))
            out->state = BUF_NO_MEMORY;
    }
    const RecordList list = {RECORD_LIST(lines, build_line_fields),
                             .blank = &(BuildLine){.build = &(Build){.host = &NO_HOST}}};
    fields_csv_list(table, &list, out);
    vec_free(&lines);
}
