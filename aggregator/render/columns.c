#include "aggregator/render/columns.h"

#include <inttypes.h>

#include "aggregator/analysis/run_status.h"
#include "common/base/text.h"
#include "common/verdict/fix.h"
#include "common/verdict/verdict.h"

enum { JOULE_DECIMALS = 6 };

static double known(uint32_t number)
{
    return number > 0 ? (double)number : (double)NAN;
}

void columns_range(Record *record, const char *title, double low, double high)
{
    record_printf(record, NULL, title, "%s", low < high ? label_interval(low, high, 2).text : "");
}

void columns_chip(Record *record, const char *chip)
{
    record->chip = text_or(chip, "");
    record_text(record, "chip", "Chip", chip);
}

void columns_os(Record *record, const MacOS *os)
{
    const bool beta = macos_is_beta(os);

    record->os = os;
    record_text(record, "os_version", NULL, os->version);
    record_text(record, "os_build", NULL, os->build);
    record_bool(record, "beta", beta);
    if (os->build[0])
        record_printf(record, NULL, "macOS", "%s%s (%s)", os->version, beta ? " beta" : "",
                      os->build);
    else
        record_text(record, NULL, "macOS", os->version);
}

void columns_id(Record *record, const char *key, const char *title, const Id *id)
{
    record_printf(record, key, NULL, "%s", id_format(id).text);
    record_printf(record, NULL, title, "%s", id_short(id).text);
}

void columns_arms(Record *record, const Experiment *experiment, const char *title)
{
    const Shape off = experiment->off, on = experiment->on,
                subject = experiment_subject(experiment);
    const bool paired = experiment->topic == TOPIC_PAIR || experiment->topic == TOPIC_WINDOW;

    if (title)
        record_printf(record, NULL, title, "%s",
                      shape_pair_label(paired ? off : on, on, SHAPE_TIMES).text);
    record_number(record, "cout", NULL, known(on.cout), 0);
    record_number(record, "cout_off", NULL, known(off.cout), 0);
    record_number(record, "cin_off", NULL, known(off.cin), 0);
    record_number(record, "cin_on", NULL, known(on.cin), 0);
    record_text(record, "kind", NULL, kind_name(subject.kind));
    record_number(record, "parts", NULL, known(subject.parts), 0);
    record_number(record, "width", NULL, known(on.width), 0);
}

void columns_method(Record *record, const Experiment *experiment)
{
    record_text(record, "route", NULL, experiment->route);
    record_text(record, "dialect", NULL, experiment->dialect);
    record_number(record, "protocol", NULL, known(experiment->protocol), 0);
    record_bool(record, "scheduled", experiment->scheduled);
    record_printf(record, NULL, "Method", "%s%s%s%s%s", experiment->route,
                  experiment->dialect[0] ? " " : "", experiment->dialect,
                  experiment->protocol > 1 ? label_format(" protocol %u", experiment->protocol).text
                                           : "",
                  experiment->scheduled ? " scheduled" : "");
}

void columns_microseconds(Record *record, const char *key, const char *title, double ns)
{
    record_number(record, key, title, ns / NS_PER_US, US_DECIMALS);
}

static void spread_columns(Record *record, const Row *row)
{
    record_number(record, "low", NULL, row->figures.low, RATIO_DECIMALS);
    record_number(record, "high", NULL, row->figures.high, RATIO_DECIMALS);
    record_number(record, "min", NULL, row->ratio_min, RATIO_DECIMALS);
    record_number(record, "max", NULL, row->ratio_max, RATIO_DECIMALS);
}

static void pair_columns(Record *record, const Row *row)
{
    columns_arms(record, &row->experiment, "Pair");
    columns_microseconds(record, "off_us", ">Control µs", row->figures.control_ns);
    record_number(record, "off_gbps", ">GB/s", row->off_gbps, GBPS_DECIMALS);
    columns_microseconds(record, "on_us", ">Probe µs", row->figures.probe_ns);
    record_number(record, "on_gbps", ">GB/s", row->on_gbps, GBPS_DECIMALS);
    record_number(record, "ratio", ">Ratio", row->figures.ratio, RATIO_DECIMALS);
    spread_columns(record, row);
    record_text(record, "class", "Class", verdict_class_name(verdict_class(row->figures.ratio)));
    record_text(record, "credit", NULL, row->credit);
    record_bool(record, "current", row->current);
}

static void split_columns(Record *record, const Row *row)
{
    columns_arms(record, &row->experiment, "Pair");
    record_number(record, "split_low", ">One side", row->split.low, RATIO_DECIMALS);
    record_number(record, "split_high", ">The other", row->split.high, RATIO_DECIMALS);
    record_number(record, "min", NULL, row->ratio_min, RATIO_DECIMALS);
    record_number(record, "max", NULL, row->ratio_max, RATIO_DECIMALS);
}

static void fix_columns(Record *record, const Row *row)
{
    const Experiment *experiment = &row->experiment;

    columns_arms(record, experiment, "Probe");
    record_text(record, "fix", NULL, kind_info(experiment->off.kind)->fix_name);
    record_printf(record, NULL, "Fix", "%s",
                  shape_fix_label(experiment->off, experiment->on, SHAPE_TIMES).text);
    columns_microseconds(record, "probe_us", NULL, row->figures.probe_ns);
    columns_microseconds(record, "fix_us", NULL, row->figures.fix_ns);
    record_number(record, "speedup", ">Speed-up", row->figures.speedup, RATIO_DECIMALS);
    spread_columns(record, row);
    columns_range(record, ">95% interval", row->figures.low, row->figures.high);
    record_bool(record, "works", fix_works(row->figures.speedup));
    record_text(record, NULL, "Outcome", fix_outcome(row->figures.speedup));
    record_text(record, "credit", NULL, row->credit);
}

static void point_columns(Record *record, const Row *row)
{
    columns_arms(record, &row->experiment, NULL);
    columns_microseconds(record, "us", NULL, row->figures.point_ns);
    record_number(record, "slowdown", NULL, row->figures.slowdown, RATIO_DECIMALS);
}

static void window_columns(Record *record, const Row *row)
{
    columns_arms(record, &row->experiment, "Pair");
    record_number(record, "depth", ">Depth", row->figures.depth, RATIO_DECIMALS);
    record_number(record, "width_lines", ">Lines to each side", row->figures.width_lines, 0);
}

static void arm_columns(Record *record, const Row *row)
{
    columns_arms(record, &row->experiment, "Shape");
}

static void energy_columns(Record *record, const Row *row)
{
    arm_columns(record, row);
    record_number(record, "joules", NULL, row->figures.joules, JOULE_DECIMALS);
    record_number(record, "control_joules", NULL, row->figures.control_joules, JOULE_DECIMALS);
    record_number(record, NULL, ">mJ a call", row->figures.joules * 1e3, 3);
    record_number(record, "ratio", ">Over control", row->figures.ratio, RATIO_DECIMALS);
    spread_columns(record, row);
}

void columns_of_row(Record *record, const void *item)
{
    static void (*const of_topic[TOPIC_NONE])(Record *, const Row *) = {
        [TOPIC_PAIR] = pair_columns,     [TOPIC_FIX] = fix_columns,
        [TOPIC_POINT] = point_columns,   [TOPIC_WINDOW] = window_columns,
        [TOPIC_ENERGY] = energy_columns, [TOPIC_REFUSED] = arm_columns,
    };
    const Row *row = item;

    columns_chip(record, row->host->chip);
    (row_is_split(row) ? split_columns : of_topic[row->experiment.topic])(record, row);
    columns_os(record, &row->host->os);
    columns_method(record, &row->experiment);
    record_text(record, "source", "Source", source_name(row->source));
    record_number(record, "machines", ">Machines", row->machines, 0);
    record_number(record, "runs", ">Runs", row->runs, 0);
}

void columns_of_build(Record *record, const void *item)
{
    const Build *build = item;

    columns_chip(record, build->host->chip);
    columns_os(record, &build->host->os);
    record_number(record, "runs", ">Runs", build->runs, 0);
    record_number(record, "failed_runs", ">Failed", build->failed_runs, 0);
    record_text(record, "anec", "Compiler flag", compiler_flag_name(build->anec));
    record_number(record, "anec_flag_found", NULL, build->anec_machines[COMPILER_FLAG_FOUND], 0);
    record_number(record, "anec_none_found", NULL, build->anec_machines[COMPILER_FLAG_NONE_FOUND],
                  0);
    record_number(record, "anec_unknown", NULL, build->anec_machines[COMPILER_FLAG_UNKNOWN], 0);
    record_text(record, "anec_options", NULL, build->anec_text);
}

static void day_column(Record *record, const char *title, const Input *input)
{
    record_printf(record, "day", title, "%.10s",
                  input->started_s > 0 ? timestamp_format(input->started_s).text : "");
}

void columns_of_note(Record *record, const void *item)
{
    const InputNote *note = item;

    record->chip = note->host->chip;
    record->os = &note->host->os;
    columns_id(record, "input", "Input", &note->input->id);
    record_text(record, "reason", "Reason", note->reason);
    record_text(record, "detail", "Detail", note->detail);
    record_text(record, "chip", NULL, note->chip);
    day_column(record, NULL, note->input);
    record_text(record, "os_version", NULL, note->host->os.version);
    record_text(record, "os_build", NULL, note->host->os.build);
}

const char *columns_key(Record *record, const Input *input)
{
    const Fleet *fleet = &((const Table *)record->context)->fleet;
    const char *key =
        record_keep(record, input->type == INPUT_BUNDLE
                                ? signature_key_format(fleet_key(fleet, input->machine)).text
                                : NULL);

    record_text(record, "key", NULL, key);
    return key;
}

void columns_of_run(Record *record, const void *item)
{
    static const Input no_input;
    static const Platform no_host;
    const Table *table = record->context;
    const Fleet *fleet = &table->fleet;
    const Input *given = *(const Input *const *)item, *input = given ? given : &no_input;
    const Platform *host = given ? fleet_host(fleet, input) : &no_host;
    const RunStatus status = run_status(fleet, input);

    columns_id(record, "input", "Run", &input->id);
    record_printf(record, "run_id", NULL, "%s",
                  input_has_run_id(input) ? run_id_format(&input->run_id).text : "");
    day_column(record, "Day", input);
    columns_chip(record, host->chip);
    columns_os(record, &host->os);
    record_text(record, "class", NULL, verdict_class_name(verdict_class(status.ratio)));
    record_number(record, "ratio", ">Ratio", status.ratio, RATIO_DECIMALS);
    record_text(record, "source", "Source", source_name(input->source));
    record_text(record, "agent", "Agent", fleet_text(fleet, input->agent));
    record_text(record, "standing", "Standing", standing_name(status.standing));
    record_text(record, "reason", NULL, fleet_text(fleet, status.reason));
    record_text(record, "vote", NULL, given ? role_name(table_role_of(table, input)) : NULL);
    columns_key(record, input);
}

static void subject_columns(Record *record, const Ruling *ruling)
{
    const bool undo = ruling->action == ACTION_UNDO;
    const char *key = record_keep(record, !undo && ruling->about == ABOUT_KEY
                                              ? signature_key_format(&ruling->key).text
                                              : NULL);
    const bool input = !undo && ruling->about == ABOUT_INPUT;
    const char *agent = !undo && ruling->about == ABOUT_AGENT ? ruling->agent : NULL;

    record_text(record, "key", NULL, key);
    record_printf(record, "input", NULL, "%s", input ? id_format(&ruling->input).text : "");
    record_text(record, "agent", NULL, agent);
    record_number(record, "undoes", NULL, known(ruling->undoes), 0);
    if (undo)
        record_printf(record, NULL, "Subject", "entry %" PRIu32, ruling->undoes);
    else if (agent)
        record_printf(record, NULL, "Subject", "agent %s", agent);
    else
        record_printf(record, NULL, "Subject", "%s", input ? id_short(&ruling->input).text : key);
}

void columns_of_ruling(Record *record, const void *item)
{
    const Ruling *ruling = item;

    record_number(record, "number", ">Entry", ruling->number, 0);
    record_text(record, "date", "Day", ruling->date.text);
    record_text(record, "action", "Action", moderation_action_name(ruling->action));
    subject_columns(record, ruling);
    record_bool(record, "undone", ruling->undone);
    record_text(record, NULL, "In force",
                ruling->action == ACTION_UNDO ? NULL
                : ruling->undone              ? "no"
                                              : "yes");
    record_note(record, "reason", "Reason", ruling->reason);
}
