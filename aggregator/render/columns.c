#include "aggregator/render/columns.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

JsonWriter fields_open_report(const Table *table, const char *schema, Buf *out)
{
    JsonWriter json = json_writer(out, 2);

    json_open_object(&json, NULL);
    json_put_text(&json, "schema", schema);
    json_put_bool(&json, "simulated", table->fleet.simulated);
    return json;
}

static void write_item(JsonWriter *json, RecordForm form, const RecordList *list, const void *item,
                       bool simulated)
{
    Record record = record_begin(form, json);

    list->write(&record, item);
    if (form != RECORD_JSON)
        record_bool(&record, "simulated", simulated);
    record_end(&record);
}

static void write_items(JsonWriter *json, RecordForm form, const RecordList *list, bool simulated)
{
    for (size_t i = 0; i < list->count; i++) {
        const void *item = (const char *)list->items + i * list->item_size;
        if (!list->includes || list->includes(item))
            write_item(json, form, list, item, simulated);
    }
}

void fields_json_list(JsonWriter *json, const char *name, const RecordList *list)
{
    json_open_array(json, name);
    write_items(json, RECORD_JSON, list, false);
    json_close(json);
}

void fields_csv_list(const Table *table, const RecordList *list, Buf *out)
{
    JsonWriter json = json_writer(out, 0);

    write_item(&json, RECORD_CSV_HEADER, list, list->blank, false);
    write_items(&json, RECORD_CSV, list, table->fleet.simulated);
}

static double known(uint32_t number)
{
    return number > 0 ? (double)number : (double)NAN;
}

void fields_experiment(Record *record, const Experiment *experiment)
{
    record_fixed(record, "cout", known(experiment->cout), 0);
    record_fixed(record, "cin_off", known(experiment->cin_off), 0);
    record_fixed(record, "cin_on", known(experiment->cin_on), 0);
    record_text(record, "kind", kind_name((Kind)experiment->kind));
    record_text(record, "route", experiment->route);
    record_text(record, "dialect", experiment->dialect);
    record_fixed(record, "protocol", known(experiment->protocol), 0);
    record_bool(record, "scheduled", experiment->scheduled);
}

void fields_os(Record *record, const MacOS *os)
{
    record_text(record, "os_version", os->version);
    record_text(record, "os_build", os->build);
}

void cell_pair(TextTable *grid, const Experiment *experiment)
{
    const bool usual = experiment->kind == KIND_FP16;

    text_table_printf(grid, "%" PRIu32 "x%" PRIu32 "/%" PRIu32 "%s%s", experiment->cout,
                      experiment->cin_off, experiment->cin_on, usual ? "" : " ",
                      usual ? "" : kind_name((Kind)experiment->kind));
}

void cell_method(TextTable *grid, const Experiment *experiment)
{
    char protocol[24] = "";

    if (experiment->protocol > 1)
        snprintf(protocol, sizeof protocol, " protocol %u", experiment->protocol);
    text_table_printf(grid, "%s%s%s%s%s", experiment->route, experiment->dialect[0] ? " " : "",
                      experiment->dialect, protocol, experiment->scheduled ? " scheduled" : "");
}

void cell_os(TextTable *grid, const MacOS *os)
{
    if (os->build[0])
        text_table_printf(grid, "%s (%s)", os->version, os->build);
    else
        text_table_text(grid, os->version);
}
