#include "agent/report/time.h"

#include <inttypes.h>
#include <math.h>

#include "agent/report/json_fields.h"
#include "agent/report/run_text.h"
#include "common/base/text.h"

#define TIME_SCHEMA "anefleet.time/1"

/* An interval needs independent values, and the calls of one round are not. */
static Estimate estimate_us(const Arm *arm)
{
    double medians[RUN_MAX_ROUNDS];

    for (size_t i = 0; i < arm->round_count; i++)
        medians[i] = arm->rounds[i].median_ns / NS_PER_US;
    return stats_estimate(medians, arm->round_count);
}

static void read_failure(const cJSON *refused, Timing *timing)
{
    const Failure failure = scan_decode_failure(refused);

    assessment_explain(&failure, &timing->error);
    timing->not_compiled = text_equal(failure.step, "compile");
}

bool time_report_read(TimeReport *timings, const Attempt *attempt, const cJSON *result, Error *err)
{
    Arm arms[PROTOCOL_MAX_ARMS] = {0};
    const Arm *baseline = NULL;
    ScanDecoder decoder = {0};
    bool ok = true;

    timings->route = attempt->way.route;
    timings->protocol = attempt->protocol;
    timings->count = attempt_arm_count(attempt);
    for (size_t i = 0; ok && i < timings->count; i++) {
        const ModelArm arm = model_arm_of(attempt, result, i);
        Timing *timing = &timings->items[i];
        *timing = (Timing){arm, {NAN, NAN, NAN}, {NAN, NAN, NAN}, .error = {.code = ""}};
        if (!json_get(arm.found, "ns")) {
            read_failure(arm.found, timing);
        } else if ((ok = scan_decode_samples(&decoder, arm.found, &arms[i], err))) {
            decoder.sample_count = 0; /* the limit is a bundle's */
            timing->is_baseline = !baseline;
            baseline = baseline ? baseline : &arms[i];
            timing->us = estimate_us(&arms[i]);
            timing->speedup = pair_ratio(baseline, &arms[i]);
        }
    }
    for (size_t i = 0; i < timings->count; i++)
        scan_free_arm(&arms[i]);
    return ok;
}

static void add_timing(const Timing *timing, bool alone, Buf *out)
{
    model_arm_add_name(&timing->arm, out);
    if (timing->error.code[0]) {
        buf_printf(out, "\n  no result: %s\n", timing->error.message);
        return;
    }
    buf_printf(out, "\n  %10.1f µs", timing->us.value);
    if (!isnan(timing->us.low))
        buf_printf(out, " (%.1f-%.1f)", timing->us.low, timing->us.high);
    if (!timing->is_baseline)
        buf_printf(out, ", %.2f times as fast as the first", timing->speedup.value);
    if (!timing->is_baseline && !isnan(timing->speedup.low))
        buf_printf(out, " (%s)", label_interval(timing->speedup.low, timing->speedup.high, 2).text);
    buf_add_char(out, '\n');
    model_arm_add_notes(&timing->arm, alone, out);
}

void time_report_add_text(const TimeReport *timings, Buf *out)
{
    bool refused = false;

    buf_printf(out,
               "%s%s\n\nMedian time of one call over %" PRIu32 " rounds, with 95%% intervals:\n",
               timings->mac.simulated ? RUN_TEXT_SIMULATED : "", timings->mac.description,
               timings->protocol.rounds);
    for (size_t i = 0; i < timings->count; i++) {
        add_timing(&timings->items[i], timings->count == 1, out);
        refused |= timings->items[i].not_compiled;
    }
    buf_printf(out, "\nRoute: %s.\n", route_names[timings->route]);
    if (refused)
        buf_add_text(
            out, "\nHere every operation must run on the Neural Engine. Core ML can give "
                 "some to\nthe CPU, so a model that works in an app may not compile. To run it as\n"
                 "an app does, add --units ane.\n");
    if (timings->conditions.slept > 0)
        buf_add_text(out, "\nThe Mac slept meanwhile, so run this again.\n");
    if (timings->conditions.thermal > 0 || timings->conditions.low_power > 0)
        buf_add_text(out, "\nThe Mac was hot or in Low Power Mode, which can slow every model.\n");
}

void time_report_add_json(const TimeReport *timings, Buf *out)
{
    JsonWriter json = json_writer(out, 2);

    json_open_object(&json, NULL);
    json_put_text(&json, "schema", TIME_SCHEMA);
    json_put_bool(&json, "simulated", timings->mac.simulated);
    private_run_write_mac(&timings->mac, &json);
    json_put_text(&json, "route", route_names[timings->route]);
    json_put_uint(&json, "rounds", timings->protocol.rounds);
    conditions_write(&timings->conditions, &json, "conditions");
    json_open_array(&json, "models");
    for (size_t i = 0; i < timings->count; i++) {
        const Timing *timing = &timings->items[i];
        json_open_object(&json, NULL);
        model_arm_write(&timing->arm, &json);
        json_fields_estimate(&json, "us", timing->us, 3);
        json_fields_estimate(&json, "speedup", timing->speedup, 4);
        json_fields_error(&json, "error", &timing->error);
        json_close(&json);
    }
    json_close(&json);
    json_close(&json);
}
