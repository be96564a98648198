/* Why a chip has its verdict: the rule, the eras, the votes and the runs. */
#include <string.h>

#include "aggregator/render/document.h"
#include "aggregator/render/timeline_columns.h"
#include "aggregator/render/words.h"
#include "common/base/text.h"

enum { KEY_ENDING = 8 }; /* enough to follow one machine from release to release */

typedef struct {
    const MachineVerdict *vote;
    const Input *input;
    Role role;
} Ballot;

typedef VEC(Ballot) Ballots;

static int compare_ballots(const void *a, const void *b)
{
    const Ballot *left = a, *right = b;
    int order = macos_compare(&right->vote->row->host->os, &left->vote->row->host->os);

    THEN_BY(order, ORDER_OF(left->vote->row->source, right->vote->row->source));
    return THEN_BY(order, id_compare(&left->input->id, &right->input->id));
}

static bool list_ballots(Ballots *ballots, const Fleet *fleet, const Timeline *chip, Error *err)
{
    for (size_t i = 0; i < chip->votes.count; i++) {
        const MachineVerdict *vote = &chip->votes.items[i];

        if (!vec_append(ballots,
                        (Ballot){vote, &fleet->inputs.items[vote->input], role_of(chip, vote)}))
            return error_no_memory(err);
    }
    vec_sort(ballots, compare_ballots);
    return true;
}

static void ballot_columns(Record *record, const void *item)
{
    const Ballot *ballot = item;
    const MachineVerdict *vote = ballot->vote;
    const Experiment *pair = &vote->row->experiment;

    columns_id(record, "input", "Run", &ballot->input->id);
    columns_os(record, &vote->row->host->os);
    record_printf(record, "pair", NULL, "%s",
                  shape_pair_label(pair->off, pair->on, SHAPE_TIMES).text);
    record_text(record, "source", "Source", source_name(vote->row->source));
    record_text(record, "class", NULL, verdict_class_name(verdict_class(vote->ratio)));
    record_number(record, "ratio", NULL, vote->ratio, RATIO_DECIMALS);
    record_number(record, "split_low", NULL, vote->low, RATIO_DECIMALS);
    record_number(record, "split_high", NULL, vote->high, RATIO_DECIMALS);
    record_printf(
        record, NULL, ">Ratio", "%s",
        words_ratio(&(Verdict){.ratio = vote->ratio, .split = {vote->low, vote->high}}).text);
    record_text(record, "vote", "Vote", role_name(ballot->role));

    const char *key = columns_key(record, ballot->input);
    const size_t length = strlen(key);
    record_text(record, NULL, "Key ends in", key + length - MIN_OF(length, KEY_ENDING));
}

static void step_columns(Record *record, const void *item)
{
    const Step *step = item;
    const Verdict *verdict = &step->headline.verdict;

    record_printf(record, NULL, "macOS", "%s", words_os(&step->os).text);
    record_text(record, NULL, "Place", words_place(step->place));
    record_text(record, NULL, "Class",
                step_is_broken(step) ? "failed" : words_headline(&step->headline));
    record_printf(record, NULL, ">Ratio", "%s", words_ratio(verdict).text);
    record_number(record, NULL, ">Machines", verdict->machines, 0);
    record_text(record, NULL, "Source", source_name(verdict->source));
    record_text(record, NULL, "Quorum", step->quorum ? "yes" : "no");
    record_note(record, NULL, "Remarks",
                record_keep(record, step_is_broken(step) ? words_failure(step).text
                                                         : words_dispute(&step->headline).text));
}

static bool stands_for_no_vote(const void *item, const void *context)
{
    const Table *table = context;
    const Input *run = *(const Input *const *)item;
    const MachineVerdict *vote = table_vote_of(table, run);

    return !vote || &table->fleet.inputs.items[vote->input] != run;
}

static Words reasoning(const Timeline *chip)
{
    const Words dispute = words_dispute(&chip->headline);
    Words words = words_rule(chip);

    words_add(&words, "%s%s", dispute.text[0] ? " " : "", dispute.text);
    return words;
}

static void write_for_people(const Report *report, const Timeline *chip, const Ballots *ballots,
                             const InputList *runs)
{
    Words verdict = {""};

    words_add(&verdict, "Verdict: %s.", words_summary(chip).text);
    document_title(report, chip->headline.chip);
    document_paragraph(report, verdict.text);
    document_paragraph(report, reasoning(chip).text);
    document_list(
        report, &(RecordList){RECORD_ARRAY(chip->stretches.items, chip->era_count, columns_of_era)},
        "Eras");
    document_list(report, &(RecordList){RECORD_ARRAY(chip->steps, chip->step_count, step_columns)},
                  "Releases and betas");
    document_list(report, &(RecordList){RECORD_LIST(*ballots, ballot_columns)},
                  "Votes: one for each machine and build");
    document_list(
        report,
        &(RecordList){RECORD_LIST(*runs, columns_of_run), stands_for_no_vote, report->table},
        "Other runs: reruns, and those with no vote");
}

static void write_json(const Report *report, const Timeline *chip, const Ballots *ballots,
                       const InputList *runs)
{
    JsonWriter json = document_open_json(report, "anefleet.explain-chip/1");
    Record record;

    record_begin(&record, report->table);
    columns_of_chip(&record, chip);
    record_write_members(&record, &json);
    json_put_text(&json, "reasoning", reasoning(chip).text);
    document_json_list(report, &json, "steps",
                       &(RecordList){RECORD_ARRAY(chip->steps, chip->step_count, columns_of_step)});
    document_json_list(report, &json, "votes",
                       &(RecordList){RECORD_LIST(*ballots, ballot_columns)});
    document_json_list(report, &json, "runs", &(RecordList){RECORD_LIST(*runs, columns_of_run)});
    json_close(&json);
}

bool report_explain_chip(const Report *report, const Timeline *chip, Error *err)
{
    const Fleet *fleet = &report->table->fleet;
    Filter only = {.count = 1};
    Ballots ballots = {0};
    InputList runs = {0};

    text_copy(only.terms[0].chip, sizeof only.terms[0].chip, chip->headline.chip);
    const bool ok = list_ballots(&ballots, fleet, chip, err) &&
                    run_list_build(&runs, fleet, &(RunFilter){.only = &only}, err);
    if (ok)
        (report->format == FORMAT_JSON ? write_json : write_for_people)(report, chip, &ballots,
                                                                        &runs);
    vec_free(&ballots);
    vec_free(&runs);
    return ok;
}
