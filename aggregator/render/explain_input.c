/* Whether one run counts, and why. */
#include "aggregator/render/columns.h"
#include "aggregator/render/document.h"
#include "aggregator/render/words.h"

static bool is_about(const void *item, const void *input)
{
    return ((const InputNote *)item)->input == input;
}

static void reason_columns(Record *record, const void *item)
{
    const InputNote *note = item;

    record_text(record, "reason", "Reason", note->reason);
    record_note(record, "detail", "Detail", note->detail);
}

static Words reasoning(const Table *table, const Input *input)
{
    const Standing standing = run_status(&table->fleet, input).standing;
    const Timeline *chip = table_find_chip(table, fleet_host(&table->fleet, input)->chip);
    const RunWords own = words_standing(table, input);
    Words words = {""};

    words_add(&words, "%s%s%s", own.lead, own.more.text[0] ? " " : "", own.more.text);
    if (standing <= STANDING_PARTLY && chip)
        words_add(&words, " The verdict on %s: %s.", chip->headline.chip, words_summary(chip).text);
    return words;
}

static void write_identity(const Report *report, const Input *input)
{
    Words words = {""};

    words_add(&words, "Id: %s", id_format(&input->id).text);
    document_line(report, words.text);
    if (input->type != INPUT_BUNDLE)
        return;
    words = (Words){""};
    words_add(&words, "Key: %s",
              signature_key_format(fleet_key(&report->table->fleet, input->machine)).text);
    document_line(report, words.text);
}

void report_explain_input(const Report *report, const Input *input)
{
    const Table *table = report->table;
    const RecordList run = {RECORD_ARRAY(&input, 1, columns_of_run)};
    const RecordList reasons = {RECORD_LIST(table->set_aside, reason_columns), is_about, input};
    const RecordList notes = {RECORD_LIST(table->notes, reason_columns), is_about, input};

    if (report->format == FORMAT_JSON) {
        JsonWriter json = document_open_json(report, "anefleet.explain-run/1");
        Record record;

        record_begin(&record, table);
        columns_of_run(&record, &input);
        record_write_members(&record, &json);
        json_put_bool(&json, "counts",
                      run_status(&table->fleet, input).standing <= STANDING_PARTLY);
        json_put_text(&json, "reasoning", reasoning(table, input).text);
        document_json_list(report, &json, "set_aside", &reasons);
        document_json_list(report, &json, "notes", &notes);
        json_close(&json);
        return;
    }
    document_title(report, label_format("Run %s", id_short(&input->id).text).text);
    document_paragraph(report, reasoning(table, input).text);
    document_list(report, &run, NULL);
    write_identity(report, input);
    document_list(report, &reasons, "What is set aside");
    document_list(report, &notes, "Notes");
}
