#include "common/bundle/scan.h"

#include <math.h>

#include "common/base/rng.h"
#include "common/base/stats.h"
#include "common/base/text.h"

/* From this many rounds the interval tells how noisy a pair was, and the spread is not needed. */
enum { ROUNDS_FOR_AN_INTERVAL = 6 };

Failure scan_decode_failure(const cJSON *json)
{
    const cJSON *error = json_get_object(json, "error");

    return (Failure){
        .step = error ? text_or(json_get_text(error, "step"), "unknown") : NULL,
        .domain = json_get_text(error, "domain"),
        .code = json_get_number(error, "code"),
        .text = json_get_text(error, "text"),
    };
}

static int decode_flag(const cJSON *object, const char *name)
{
    const cJSON *value = json_get(object, name);

    return cJSON_IsBool(value) ? cJSON_IsTrue(value) != 0 : CONDITION_UNKNOWN;
}

ScanConditions scan_decode_conditions(const cJSON *json)
{
    const cJSON *conditions = json_get_object(json, "conditions");
    uint64_t thermal;

    return (ScanConditions){
        .thermal = json_to_uint(json_get(conditions, "thermal"), 0, CONDITION_MAX_THERMAL, &thermal)
                       ? (int)thermal
                       : CONDITION_UNKNOWN,
        .low_power = decode_flag(conditions, "low_power"),
        .slept = decode_flag(conditions, "slept"),
        .power = json_get_text(conditions, "power"),
        .load = json_get_number(conditions, "load"),
    };
}

static bool over_limit(const char *what, int limit, Error *err)
{
    return error_set(err, "too_large", "there are more than %d %s", limit, what);
}

typedef VEC(double) Samples;

static bool decode_round(ScanDecoder *decoder, const cJSON *json, Arm *arm, Samples *samples,
                         Error *err)
{
    Round *round = &arm->rounds[arm->round_count++];
    const cJSON *sample;
    uint64_t ns;

    if (!cJSON_IsArray(json) || !json->child)
        return error_set(err, "bad_field", "each round of \"ns\" must be an array of samples");
    cJSON_ArrayForEach(sample, json) {
        if (!json_to_uint(sample, 0, RUN_MAX_SAMPLE_NS, &ns))
            return error_set(err, "bad_field",
                             "a sample must be whole nanoseconds, from 0 to 1000 seconds");
        if (++decoder->sample_count > RUN_MAX_SAMPLES)
            return over_limit("samples", RUN_MAX_SAMPLES, err);
        if (!vec_append(samples, (double)ns))
            return error_no_memory(err);
        round->sample_count++;
        arm->fingerprint += rng_next(&(Rng){ns});
    }
    return true;
}

/* Taking a median reorders the values, so this works on a copy of the arm's samples. */
static void take_medians(Arm *arm, double *copy)
{
    const size_t count = arm->sample_count;

    for (size_t i = 0, first = 0; i < arm->round_count; first += arm->rounds[i++].sample_count) {
        arm->rounds[i].samples_ns = arm->samples_ns + first;
        arm->rounds[i].median_ns = stats_median(copy + first, arm->rounds[i].sample_count);
    }
    arm->median_ns = stats_median(copy, count);
    if (arm->round_count < ROUNDS_FOR_AN_INTERVAL)
        arm->spread = (stats_quantile(copy, count, 0.75) - stats_quantile(copy, count, 0.25)) /
                      arm->median_ns;
}

bool scan_decode_samples(ScanDecoder *decoder, const cJSON *json, Arm *arm, Error *err)
{
    const cJSON *list;
    Samples samples = {0};
    bool ok = true;

    if (!json_need_array(json, "ns", &list, err))
        return false;
    const int rounds = cJSON_GetArraySize(list);
    if (rounds < 1)
        return error_set(err, "bad_field", "\"ns\" must hold at least one round");
    if (rounds > RUN_MAX_ROUNDS)
        return over_limit("rounds", RUN_MAX_ROUNDS, err);
    if (!(arm->rounds = calloc((size_t)rounds, sizeof *arm->rounds)))
        return error_no_memory(err);

    for (const cJSON *round = list->child; ok && round; round = round->next)
        ok = decode_round(decoder, round, arm, &samples, err);
    arm->samples_ns = vec_duplicate(samples.items, samples.count * sizeof(double));
    arm->sample_count = samples.count;
    ok = ok && (arm->samples_ns || error_no_memory(err));
    if (ok)
        take_medians(arm, samples.items);
    vec_free(&samples);
    return ok;
}

bool scan_decode_wrong_output(const cJSON *arm)
{
    return !text_equal(json_get_text(arm, "check"), "passed") ||
           json_get_number(arm, "poisoned_channels") > 0 ||
           json_get_number(arm, "rms_error") > RUN_MAX_RMS_ERROR;
}

bool scan_decode_not_on_ane(const cJSON *arm, const char *route)
{
    if (!text_equal(route, SCAN_ROUTE_CORE_ML))
        return false;

    const cJSON *counts = json_get_object(json_get_object(arm, "plan"), "convolutions");
    return !(json_get_number(counts, "ane") > 0 && json_get_number(counts, "gpu") == 0 &&
             json_get_number(counts, "cpu") == 0);
}

bool scan_decode_shape(const cJSON *arm, Shape *shape, Error *err)
{
    const Kind kind = json_get(arm, "kind") ? kind_named(json_get_text(arm, "kind")) : KIND_FP16;
    uint64_t parts;

    *shape = shape_of(0, 0, kind);
    if (kind_info(kind)->split)
        shape->parts = json_to_uint(json_get(arm, "parts"), 2, SHAPE_MAX_CHANNELS, &parts)
                           ? (uint32_t)parts
                           : 0;
    return json_need_uint(arm, "cout", 1, SHAPE_MAX_CHANNELS, &shape->cout, err) &&
           json_need_uint(arm, "cin", 1, SHAPE_MAX_CHANNELS, &shape->cin, err) &&
           (!json_get(arm, "width") ||
            json_need_uint(arm, "width", 1, SHAPE_MAX_WIDTH, &shape->width, err));
}

static bool decode_arm(ScanDecoder *decoder, const cJSON *json, Arm *arm, Error *err)
{
    const char *check;

    arm->spread = NAN;
    if (!scan_decode_shape(json, &arm->shape, err))
        return false;
    if (!decoder->from_profiler) {
        arm->wrong_output = scan_decode_wrong_output(json);
        return json_need_text(json, "role", &arm->role, err) &&
               json_need_text(json, "check", &check, err) &&
               scan_decode_samples(decoder, json, arm, err);
    }
    if (json_get(json, "ns"))
        return scan_decode_samples(decoder, json, arm, err);
    arm->median_ns = json_get_number(json, "median_ns");
    return (arm->median_ns >= 0 && arm->median_ns <= (double)RUN_MAX_SAMPLE_NS) ||
           error_set(err, "bad_field", "an arm needs \"ns\" or \"median_ns\"");
}

bool scan_decode_arms(ScanDecoder *decoder, const cJSON *json, Scan *scan, Error *err)
{
    const cJSON *list, *item;

    if (!json_need_array(json, "arms", &list, err))
        return false;
    const int count = cJSON_GetArraySize(list);
    if (count > RUN_MAX_ARMS)
        return over_limit("arms", RUN_MAX_ARMS, err);
    if (!(scan->arms = calloc((size_t)count + 1, sizeof *scan->arms)))
        return error_no_memory(err);
    cJSON_ArrayForEach(item, list) {
        Arm *arm = &scan->arms[scan->arm_count++];
        if (!decode_arm(decoder, item, arm, err))
            return error_set(err, err->code, "arm %zu: %s", scan->arm_count, err->message);
        arm->not_on_ane = scan_decode_not_on_ane(item, scan->route);
        arm->no_plan = scan_decode_failure(json_get_object(item, "plan")).text;
    }
    return true;
}

/* An entry with no shape says nothing, and is no reason to refuse the scan's timings. */
static bool decode_refusals(const cJSON *json, Scan *scan, Error *err)
{
    const cJSON *list = json_get_array(json, "refused"), *item;
    Error ignored;

    cJSON_ArrayForEach(item, list) {
        Refusal refusal = {.failure = scan_decode_failure(item)};

        refusal.failure.step = text_or(refusal.failure.step, "unknown");
        if (scan->refusals.count < RUN_MAX_ARMS &&
            scan_decode_shape(item, &refusal.shape, &ignored) &&
            !vec_append(&scan->refusals, refusal))
            return error_no_memory(err);
    }
    return true;
}

bool scan_decode(ScanDecoder *decoder, const cJSON *json, Scan *scan, Error *err)
{
    const cJSON *error;
    const char *status;
    uint64_t cout;

    *scan = (Scan){
        .route = decoder->from_profiler ? "client" : json_get_text(json, "route"),
        .dialect = text_or(json_get_text(json, "dialect"), "ios18"),
        .conditions = scan_decode_conditions(json),
        .stored_class = decoder->from_profiler ? json_get_text(json, "stored_class") : NULL,
    };
    if (!json_need_text(json, "name", &scan->name, err) ||
        !json_need_text(json, "status", &status, err) || !decode_refusals(json, scan, err))
        return false;
    scan->ok = text_equal(status, "ok");
    if (scan->ok)
        return (scan->route || json_need_text(json, "route", &scan->route, err)) &&
               scan_decode_arms(decoder, json, scan, err);
    if (!text_equal(status, "failed"))
        return error_set(err, "bad_field", "\"status\" must be \"ok\" or \"failed\"");

    scan->failure = scan_decode_failure(json);
    if (json_to_uint(json_get(json, "cout"), 1, SHAPE_MAX_CHANNELS, &cout))
        scan->failed_cout = (uint32_t)cout;
    return json_need_object(json, "error", &error, err);
}

void scan_free_arm(Arm *arm)
{
    free(arm->samples_ns);
    free(arm->rounds);
}

void scan_free(Scan *scan)
{
    for (size_t i = 0; i < scan->arm_count; i++)
        scan_free_arm(&scan->arms[i]);
    free(scan->arms);
    vec_free(&scan->refusals);
}

bool scan_is_floor(const Scan *scan)
{
    return text_equal(scan->name, "floor");
}
