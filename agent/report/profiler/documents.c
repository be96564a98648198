#include "agent/report/profiler/documents.h"

#include <math.h>

static void put_class(JsonWriter *json, const ScanOutcome *outcome)
{
    const Pair *pair = outcome->pair;

    json_put_text(json, "class_name", pair ? verdict_class_name(pair->notch_class) : NULL);
    json_put_number(json, "ratio_on_over_off", pair ? pair->ratio.value : NAN);
    json_put_number(json, "ratio_low", pair ? pair->ratio.low : NAN);
    json_put_number(json, "ratio_high", pair ? pair->ratio.high : NAN);
    json_put_text(json, "confidence", pair ? pair_confidence_name(pair->confidence) : NULL);
    json_put_text(json, "set_aside", profiler_view_set_aside(outcome));
}

static void put_speed(JsonWriter *json, const Arm *arm)
{
    json_put_number(json, "median_eval_us", arm->median_ns / NS_PER_US);
    json_put_number(json, "gbps_weight_payload", shape_gbps(arm->shape, arm->median_ns));
}

static void put_points(JsonWriter *json, const ScanOutcome *outcome)
{
    json_open_array(json, "points");
    for (size_t i = 0; i < outcome->arm_count; i++) {
        const Arm *arm = &outcome->arms[i];
        json_open_object(json, NULL);
        profiler_put_shape(json, arm->shape, outcome->cores);
        put_speed(json, arm);
        json_open_array(json, "eval_us_samples");
        for (size_t call = 0; call < arm->sample_count; call++)
            json_put_number(json, NULL, arm->samples_ns[call] / NS_PER_US);
        json_close(json);
        json_close(json);
    }
    json_close(json);
}

static void put_old_verdict(JsonWriter *json, const Pair *pair)
{
    const LatticePair *stock = lattice_pair(0);
    const bool stock_cins = pair && pair->control->shape.cin == stock->cin_off &&
                            pair->probe->shape.cin == stock->cin_on;

    json_put_number(json, "ratio_2048_over_2016", stock_cins ? pair->ratio.value : NAN);
    json_put_bool(json, "m3_class_notch", pair && pair->notch_class == CLASS_NOTCH);
    json_put_bool(json, "milder_1mib_slowdown", pair && pair->notch_class == CLASS_MILDER);
}

void profiler_put_report(JsonWriter *json, const ProfilerView *view, const Scan *scan)
{
    const ScanOutcome outcome = profiler_view_outcome(view, scan);

    json_open_object(json, NULL);
    profiler_put_heading(json, &view->host, outcome.cores,
                         outcome.arm_count ? outcome.arms[0].shape.cout : 0);
    put_points(json, &outcome);
    profiler_put_background(json, &view->host);
    json_put_text(json, "status", profiler_view_status(&outcome));
    json_put_bool(json, "passed", outcome.passed);
    json_put_text(json, "metric", "native_eval_us");
    if (outcome.arm_count > 0) {
        put_class(json, &outcome);
        put_old_verdict(json, outcome.pair);
    }
    if (!outcome.passed)
        json_put_text(json, "error", outcome.error.message);
    json_close(json);
}

static void put_summary_points(JsonWriter *json, const ScanOutcome *outcome)
{
    json_open_array(json, "points");
    for (size_t i = 0; i < outcome->arm_count; i++) {
        json_open_object(json, NULL);
        json_put_uint(json, "cin", outcome->arms[i].shape.cin);
        put_speed(json, &outcome->arms[i]);
        profiler_put_share(json, outcome->arms[i].shape, outcome->cores);
        json_close(json);
    }
    json_close(json);
}

void profiler_put_scans(JsonWriter *json, const char *name, const ProfilerView *view)
{
    json_open_array(json, name);
    for (size_t i = 0; i < view->scan_count; i++) {
        const Scan *scan = view->scans[i];
        const ScanOutcome outcome = profiler_view_outcome(view, scan);
        json_open_object(json, NULL);
        if (outcome.passed) {
            profiler_put_lattice_pair(json, lattice_pair_named(scan->name));
            put_class(json, &outcome);
            put_summary_points(json, &outcome);
        } else {
            json_put_text(json, "name", scan->name);
            json_put_text(json, "error", outcome.error.message);
        }
        json_close(json);
    }
    json_close(json);
}

void profiler_put_summary(JsonWriter *json, const ProfilerView *view)
{
    json_open_object(json, NULL);
    profiler_put_identity(json, &view->host);
    json_put_text(json, "preset", "dual");
    profiler_put_chip(json, &view->host);
    profiler_put_scans(json, "scans", view);
    if (view->assessment->run->failure.step)
        json_put_text(json, "error", view->assessment->failure.message);
    json_close(json);
}
