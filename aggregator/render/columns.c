#include "aggregator/render/columns.h"

#include "common/base/text.h"
#include "common/verdict/fix.h"

enum { JOULE_DECIMALS = 6 };

static double known(uint32_t number)
{
    return number > 0 ? (double)number : (double)NAN;
}

static void range_column(Record *record, const char *title, double low, double high)
{
    record_printf(record, NULL, title, "%s", low < high ? label_interval(low, high, 2).text : "");
}

static void os_columns(Record *record, const MacOS *os)
{
    record_text(record, "os_version", NULL, os->version);
    record_text(record, "os_build", NULL, os->build);
    if (os->build[0])
        record_printf(record, NULL, "macOS", "%s (%s)", os->version, os->build);
    else
        record_text(record, NULL, "macOS", os->version);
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

static void class_column(Record *record, double ratio)
{
    record_text(record, "class", "Class", verdict_class_name(verdict_class(ratio)));
}

void columns_verdict(Record *record, const Verdict *verdict)
{
    class_column(record, verdict->ratio);
    record_number(record, "ratio", ">Ratio", verdict->ratio, RATIO_DECIMALS);
    record_number(record, "ratio_min", NULL, verdict->ratio_min, RATIO_DECIMALS);
    record_number(record, "ratio_max", NULL, verdict->ratio_max, RATIO_DECIMALS);
    range_column(record, ">Range", verdict->ratio_min, verdict->ratio_max);
    record_number(record, "machines", ">Machines", verdict->machines, 0);
    record_text(record, "source", "Source", source_name(verdict->source));
}

void columns_of_headline(Record *record, const void *item)
{
    const Headline *headline = item;
    const Verdict *other = &headline->other;

    record_text(record, "chip", "Chip", headline->chip);
    record_number(record, "ane_cores", ">Cores", headline->ane_cores, 0);
    columns_verdict(record, &headline->verdict);
    record_text(record, "os_version", "macOS",
                text_or(headline->os_version, headline->verdict.os_version));
    record_bool(record, "disputed", headline->disputed);
    if (!headline->disputed) {
        record_text(record, "other", "Disputed by", NULL);
        return;
    }
    record_printf(record, NULL, "Disputed by", "%s: %.2f, %s", source_name(other->source),
                  other->ratio, verdict_class_label(verdict_class(other->ratio)));
    record_begin_object(record, "other");
    columns_verdict(record, other);
    record_end_object(record);
}

static void us_column(Record *record, const char *key, const char *title, double ns)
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
    us_column(record, "off_us", ">Control µs", row->figures.control_ns);
    record_number(record, "off_gbps", ">GB/s", row->off_gbps, GBPS_DECIMALS);
    us_column(record, "on_us", ">Probe µs", row->figures.probe_ns);
    record_number(record, "on_gbps", ">GB/s", row->on_gbps, GBPS_DECIMALS);
    record_number(record, "ratio", ">Ratio", row->figures.ratio, RATIO_DECIMALS);
    spread_columns(record, row);
    class_column(record, row->figures.ratio);
    record_text(record, "credit", NULL, row->credit);
}

static void fix_columns(Record *record, const Row *row)
{
    const Experiment *experiment = &row->experiment;

    columns_arms(record, experiment, "Probe");
    record_text(record, "fix", NULL, kind_info(experiment->off.kind)->fix_name);
    record_printf(record, NULL, "Fix", "%s",
                  shape_fix_label(experiment->off, experiment->on, SHAPE_TIMES).text);
    us_column(record, "probe_us", NULL, row->figures.probe_ns);
    us_column(record, "fix_us", NULL, row->figures.fix_ns);
    record_number(record, "speedup", ">Speed-up", row->figures.speedup, RATIO_DECIMALS);
    spread_columns(record, row);
    range_column(record, ">95% interval", row->figures.low, row->figures.high);
    record_bool(record, "works", fix_works(row->figures.speedup));
    record_text(record, NULL, "Outcome", fix_outcome(row->figures.speedup));
    record_text(record, "credit", NULL, row->credit);
}

static void point_columns(Record *record, const Row *row)
{
    columns_arms(record, &row->experiment, NULL);
    us_column(record, "us", NULL, row->figures.point_ns);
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

    record_text(record, "chip", "Chip", row->host->chip);
    of_topic[row->experiment.topic](record, row);
    os_columns(record, &row->host->os);
    columns_method(record, &row->experiment);
    record_text(record, "source", "Source", source_name(row->source));
    record_number(record, "machines", ">Machines", row->machines, 0);
    record_number(record, "runs", ">Runs", row->runs, 0);
}

void columns_of_build(Record *record, const void *item)
{
    const Build *build = item;

    record_text(record, "chip", "Chip", build->host->chip);
    os_columns(record, &build->host->os);
    record_number(record, "runs", ">Runs", build->runs, 0);
    record_number(record, "failed_runs", ">Failed", build->failed_runs, 0);
    record_text(record, "anec", "Compiler flag", compiler_flag_name(build->anec));
    record_number(record, "anec_flag_found", NULL, build->anec_machines[COMPILER_FLAG_FOUND], 0);
    record_number(record, "anec_none_found", NULL, build->anec_machines[COMPILER_FLAG_NONE_FOUND],
                  0);
    record_number(record, "anec_unknown", NULL, build->anec_machines[COMPILER_FLAG_UNKNOWN], 0);
    record_text(record, "anec_options", NULL, build->anec_text);
}

void columns_of_note(Record *record, const void *item)
{
    const InputNote *note = item;

    record_printf(record, "input", NULL, "%s", id_format(&note->input->id).text);
    record_printf(record, NULL, "Input", "%s", id_short(&note->input->id).text);
    record_text(record, "reason", "Reason", note->reason);
    record_text(record, "detail", "Detail", note->detail);
}
