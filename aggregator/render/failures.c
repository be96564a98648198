/* What broke, by build, step and error, across chips. */
#include "aggregator/render/columns.h"
#include "aggregator/render/document.h"
#include "aggregator/render/words.h"

/* The chips that met one error. */
typedef struct {
    const FailureCount *chips;
    size_t count;
} Outbreak;

static void case_columns(Record *record, const FailureCount *failure)
{
    record_number(record, "runs", ">Runs", failure->runs, 0);
    record_number(record, "machines", ">Machines", failure->machines, 0);
    columns_id(record, "example", "Example", &failure->example->id);
}

static void csv_columns(Record *record, const void *item)
{
    const FailureCount *failure = item;

    columns_os(record, &failure->host->os);
    record_text(record, "step", NULL, failure->step);
    record_text(record, "error", NULL, failure->error);
    columns_chip(record, failure->host->chip);
    case_columns(record, failure);
}

static void put_chips(JsonWriter *json, const void *item)
{
    const Outbreak *outbreak = item;
    Record record;

    json_open_array(json, "chips");
    for (size_t i = 0; i < outbreak->count; i++) {
        record_begin(&record, NULL);
        columns_chip(&record, outbreak->chips[i].host->chip);
        case_columns(&record, &outbreak->chips[i]);
        record_write_json(&record, NULL, json);
    }
    json_close(json);
}

static void outbreak_columns(Record *record, const void *item)
{
    const Outbreak *outbreak = item;
    FailureCount sum = *outbreak->chips;
    Words chips = {""};

    words_add(&chips, "%s", sum.host->chip);
    for (size_t i = 1; i < outbreak->count; i++) {
        sum.runs += outbreak->chips[i].runs;
        sum.machines += outbreak->chips[i].machines;
        words_add(&chips, ", %s", outbreak->chips[i].host->chip);
    }
    columns_os(record, &sum.host->os);
    record_text(record, "step", "Step", sum.step);
    case_columns(record, &sum);
    record_text(record, NULL, "Chips", record_keep(record, chips.text));
    record_note(record, "error", "Error", sum.error);
    record->write_nested = put_chips;
    record->item = outbreak;
}

bool report_failures(const Report *report, Error *err)
{
    const FailureCounts *all = &report->table->failures;
    const ListDocument document = {
        "What broke, by build, step and error",
        "No failure has been reported.",
        "anefleet.failures/1",
        "failures",
        &(FailureCount){.host = &(Platform){.chip = ""}, .example = &(Input){.host = 0}},
        ""};
    FailureCounts shown = {0};
    VEC(Outbreak) outbreaks = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < all->count; i++)
        ok = !filter_admits(report->only, all->items[i].host->chip, &all->items[i].host->os) ||
             vec_append(&shown, all->items[i]);
    for (size_t start = 0, end = 0; ok && start < shown.count; start = end) {
        while (end < shown.count && failures_alike(&shown.items[start], &shown.items[end]))
            end++;
        ok = vec_append(&outbreaks, (Outbreak){&shown.items[start], end - start});
    }
    if (ok)
        document_whole(report, &document,
                       report->format == FORMAT_CSV
                           ? &(RecordList){RECORD_LIST(shown, csv_columns)}
                           : &(RecordList){RECORD_LIST(outbreaks, outbreak_columns)});
    vec_free(&shown);
    vec_free(&outbreaks);
    return ok || error_no_memory(err);
}
